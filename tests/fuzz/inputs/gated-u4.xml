<net name="2827607627" version="11"><layers><layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="?,32"/><output><port id="0"/></output></layer>
<layer id="1" type="Const" version="opset1"><data element_type="u4" shape="64,32" values="1,-0.5,2,0,0.25,3,1"/><output><port id="0"/></output></layer>
<layer id="2" type="Convert" version="opset1"><data destination_type="f32"/><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="3" type="Const" version="opset1"><data element_type="f32" shape="" values="0.01"/><output><port id="0"/></output></layer>
<layer id="4" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="5" type="Const" version="opset1"><data element_type="u4" shape="64,32" values="1,-0.5,2,0,0.25,3,1"/><output><port id="0"/></output></layer>
<layer id="6" type="Convert" version="opset1"><data destination_type="f32"/><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="7" type="Const" version="opset1"><data element_type="f32" shape="" values="0.01"/><output><port id="0"/></output></layer>
<layer id="8" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="9" type="MatMul" version="opset1"><data transpose_b="1"/><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="10" type="MatMul" version="opset1"><data transpose_b="1"/><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="11" type="Swish" version="opset4"><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="12" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="13" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="1" from-port="0" to-layer="2" to-port="0"/>
<edge from-layer="2" from-port="1" to-layer="4" to-port="0"/>
<edge from-layer="3" from-port="0" to-layer="4" to-port="1"/>
<edge from-layer="5" from-port="0" to-layer="6" to-port="0"/>
<edge from-layer="6" from-port="1" to-layer="8" to-port="0"/>
<edge from-layer="7" from-port="0" to-layer="8" to-port="1"/>
<edge from-layer="0" from-port="0" to-layer="9" to-port="0"/>
<edge from-layer="8" from-port="2" to-layer="9" to-port="1"/>
<edge from-layer="0" from-port="0" to-layer="10" to-port="0"/>
<edge from-layer="4" from-port="2" to-layer="10" to-port="1"/>
<edge from-layer="10" from-port="2" to-layer="11" to-port="0"/>
<edge from-layer="11" from-port="1" to-layer="12" to-port="0"/>
<edge from-layer="9" from-port="2" to-layer="12" to-port="1"/>
<edge from-layer="12" from-port="2" to-layer="13" to-port="0"/>
</edges><rt_info/></net>