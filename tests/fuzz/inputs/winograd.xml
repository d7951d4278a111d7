<net name="0" version="11"><layers>
<layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="1,32,9,10" values="1,-0.5,2,0,0.25,1.5,1"/><output><port id="20"/></output></layer>
<layer id="1" type="Const" version="opset1"><data element_type="f32" shape="32,32,3,3" values="0.1,-0.2,0.05,0,0.3"/><output><port id="20"/></output></layer>
<layer id="2" type="Convolution" version="opset1"><data strides="1,1" dilations="1,1" pads_begin="1,1" pads_end="1,1"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="3" type="Add" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="4" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
</layers><edges>
<edge from-layer="0" from-port="20" to-layer="2" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="2" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="3" to-port="0"/>
<edge from-layer="0" from-port="20" to-layer="3" to-port="1"/>
<edge from-layer="3" from-port="20" to-layer="4" to-port="0"/>
</edges></net>
