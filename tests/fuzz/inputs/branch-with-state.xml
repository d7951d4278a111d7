<net name="3132465894" version="11"><layers><layer id="0" type="Parameter" version="opset1"><data element_type="boolean" shape=""/><output><port id="0"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="f32" shape="?"/><output><port id="0"/></output></layer>
<layer id="2" type="If" version="opset8"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output><then_port_map><input external_port_id="1" internal_layer_id="0"/><output external_port_id="2" internal_layer_id="2"/></then_port_map><then_body><layers><layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="?"/><output><port id="0"/></output></layer>
<layer id="1" type="TensorIterator" version="opset1"><input><port id="0"/></input><output><port id="1"/></output><port_map><input external_port_id="0" internal_layer_id="0" axis="0" start="0" end="-1" stride="1" part_size="1"/><output external_port_id="1" internal_layer_id="5" axis="0" start="0" end="-1" stride="1" part_size="1"/></port_map><back_edges/><body><layers><layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="1"/><output><port id="0"/></output></layer>
<layer id="1" type="Const" version="opset1"><data element_type="f32" shape="1" values="100"/><output><port id="0"/></output></layer>
<layer id="2" type="ReadValue" version="opset6"><data variable_id="total"/><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="3" type="Add" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="4" type="Assign" version="opset6"><data variable_id="total"/><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="5" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="1" from-port="0" to-layer="2" to-port="0"/>
<edge from-layer="2" from-port="1" to-layer="3" to-port="0"/>
<edge from-layer="0" from-port="0" to-layer="3" to-port="1"/>
<edge from-layer="3" from-port="2" to-layer="4" to-port="0"/>
<edge from-layer="3" from-port="2" to-layer="5" to-port="0"/>
</edges></body></layer>
<layer id="2" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
<edge from-layer="1" from-port="1" to-layer="2" to-port="0"/>
</edges></then_body><else_port_map><input external_port_id="1" internal_layer_id="0"/><output external_port_id="2" internal_layer_id="2"/></else_port_map><else_body><layers><layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="?"/><output><port id="0"/></output></layer>
<layer id="1" type="Negative" version="opset1"><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="2" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
<edge from-layer="1" from-port="1" to-layer="2" to-port="0"/>
</edges></else_body></layer>
<layer id="3" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="2" to-port="0"/>
<edge from-layer="1" from-port="0" to-layer="2" to-port="1"/>
<edge from-layer="2" from-port="2" to-layer="3" to-port="0"/>
</edges><rt_info/></net>