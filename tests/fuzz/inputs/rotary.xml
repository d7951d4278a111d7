<net name="4051251592" version="11"><layers><layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="?,2,?,4"/><output><port id="0"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="f32" shape="?,4"/><output><port id="0"/></output></layer>
<layer id="2" type="Parameter" version="opset1"><data element_type="f32" shape="?,4"/><output><port id="0"/></output></layer>
<layer id="3" type="Const" version="opset1"><data element_type="i64" shape="" values="-1"/><output><port id="0"/></output></layer>
<layer id="4" type="Const" version="opset1"><data element_type="i64" shape="1" values="3"/><output><port id="0"/></output></layer>
<layer id="5" type="Const" version="opset1"><data element_type="i64" shape="1" values="0"/><output><port id="0"/></output></layer>
<layer id="6" type="Const" version="opset1"><data element_type="i64" shape="1" values="1"/><output><port id="0"/></output></layer>
<layer id="7" type="Const" version="opset1"><data element_type="i64" shape="1" values="2"/><output><port id="0"/></output></layer>
<layer id="8" type="Const" version="opset1"><data element_type="i64" shape="1" values="99"/><output><port id="0"/></output></layer>
<layer id="9" type="Slice" version="opset8"><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="5"/></output></layer>
<layer id="10" type="Slice" version="opset8"><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="5"/></output></layer>
<layer id="11" type="Negative" version="opset1"><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="12" type="Concat" version="opset1"><data axis="-1"/><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="13" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="14" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="15" type="Add" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="16" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="9" to-port="0"/>
<edge from-layer="5" from-port="0" to-layer="9" to-port="1"/>
<edge from-layer="7" from-port="0" to-layer="9" to-port="2"/>
<edge from-layer="6" from-port="0" to-layer="9" to-port="3"/>
<edge from-layer="4" from-port="0" to-layer="9" to-port="4"/>
<edge from-layer="0" from-port="0" to-layer="10" to-port="0"/>
<edge from-layer="7" from-port="0" to-layer="10" to-port="1"/>
<edge from-layer="8" from-port="0" to-layer="10" to-port="2"/>
<edge from-layer="6" from-port="0" to-layer="10" to-port="3"/>
<edge from-layer="4" from-port="0" to-layer="10" to-port="4"/>
<edge from-layer="10" from-port="5" to-layer="11" to-port="0"/>
<edge from-layer="11" from-port="1" to-layer="12" to-port="0"/>
<edge from-layer="9" from-port="5" to-layer="12" to-port="1"/>
<edge from-layer="0" from-port="0" to-layer="13" to-port="0"/>
<edge from-layer="1" from-port="0" to-layer="13" to-port="1"/>
<edge from-layer="2" from-port="0" to-layer="14" to-port="0"/>
<edge from-layer="12" from-port="2" to-layer="14" to-port="1"/>
<edge from-layer="14" from-port="2" to-layer="15" to-port="0"/>
<edge from-layer="13" from-port="2" to-layer="15" to-port="1"/>
<edge from-layer="15" from-port="2" to-layer="16" to-port="0"/>
</edges><rt_info/></net>