<net name="654825492" version="11"><layers><layer id="0" type="Parameter" version="opset1"><data element_type="i64" shape=""/><output><port id="0"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="boolean" shape=""/><output><port id="0"/></output></layer>
<layer id="2" type="Parameter" version="opset1"><data element_type="i64" shape="1"/><output><port id="0"/></output></layer>
<layer id="3" type="Loop" version="opset5"><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="3"/></output><port_map><input external_port_id="2" internal_layer_id="1"/><output external_port_id="3" internal_layer_id="5"/><input external_port_id="-1" internal_layer_id="0" purpose="current_iteration"/><output external_port_id="-1" internal_layer_id="6" purpose="execution_condition"/></port_map><back_edges><edge from-layer="5" to-layer="1"/>
</back_edges><body><layers><layer id="0" type="Parameter" version="opset1"><data element_type="i64" shape="1"/><output><port id="0"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="i64" shape="?"/><output><port id="0"/></output></layer>
<layer id="2" type="Concat" version="opset1"><data axis="0"/><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="3" type="Const" version="opset1"><data element_type="i64" shape="1" values="2"/><output><port id="0"/></output></layer>
<layer id="4" type="Less" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="5" type="Result" version="opset1"><input><port id="0"/></input></layer>
<layer id="6" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="1" from-port="0" to-layer="2" to-port="0"/>
<edge from-layer="0" from-port="0" to-layer="2" to-port="1"/>
<edge from-layer="0" from-port="0" to-layer="4" to-port="0"/>
<edge from-layer="3" from-port="0" to-layer="4" to-port="1"/>
<edge from-layer="2" from-port="2" to-layer="5" to-port="0"/>
<edge from-layer="4" from-port="2" to-layer="6" to-port="0"/>
</edges></body></layer>
<layer id="4" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="3" to-port="0"/>
<edge from-layer="1" from-port="0" to-layer="3" to-port="1"/>
<edge from-layer="2" from-port="0" to-layer="3" to-port="2"/>
<edge from-layer="3" from-port="3" to-layer="4" to-port="0"/>
</edges><rt_info/></net>