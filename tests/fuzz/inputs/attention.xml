<net name="1623479759" version="11"><layers><layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="?,2,4,4"/><output><port id="0"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="f32" shape="?,2,4,4"/><output><port id="0"/></output></layer>
<layer id="2" type="Parameter" version="opset1"><data element_type="f32" shape="?,2,4,4"/><output><port id="0"/></output></layer>
<layer id="3" type="Parameter" version="opset1"><data element_type="f32" shape="?,1,1,4"/><output><port id="0"/></output></layer>
<layer id="4" type="Const" version="opset1"><data element_type="f32" shape="" values="0.25"/><output><port id="0"/></output></layer>
<layer id="5" type="Const" version="opset1"><data element_type="i64" shape="4" values="0,1,3,2"/><output><port id="0"/></output></layer>
<layer id="6" type="MatMul" version="opset1"><data transpose_b="true"/><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="7" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="8" type="Add" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="9" type="Softmax" version="opset8"><data axis="-1"/><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="10" type="MatMul" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="11" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="6" to-port="0"/>
<edge from-layer="1" from-port="0" to-layer="6" to-port="1"/>
<edge from-layer="4" from-port="0" to-layer="7" to-port="0"/>
<edge from-layer="6" from-port="2" to-layer="7" to-port="1"/>
<edge from-layer="3" from-port="0" to-layer="8" to-port="0"/>
<edge from-layer="7" from-port="2" to-layer="8" to-port="1"/>
<edge from-layer="8" from-port="2" to-layer="9" to-port="0"/>
<edge from-layer="9" from-port="1" to-layer="10" to-port="0"/>
<edge from-layer="2" from-port="0" to-layer="10" to-port="1"/>
<edge from-layer="10" from-port="2" to-layer="11" to-port="0"/>
</edges><rt_info/></net>