<net name="0" version="11"><layers>
<layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="1,8,5,6" values="1,-0.5,2,0,0.25,1.5,1"/><output><port id="20"/></output></layer>
<layer id="1" type="Const" version="opset1"><data element_type="f32" shape="" values="-1.28"/><output><port id="20"/></output></layer>
<layer id="2" type="Const" version="opset1"><data element_type="f32" shape="" values="1.27"/><output><port id="20"/></output></layer>
<layer id="3" type="FakeQuantize" version="opset1"><data levels="256"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="20"/></output></layer>
<layer id="4" type="Const" version="opset1"><data element_type="i8" shape="12,8,3,3" values="3,-7,20,0,-128,127,1"/><output><port id="20"/></output></layer>
<layer id="5" type="Convert" version="opset1"><data destination_type="f32"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="6" type="Const" version="opset1"><data element_type="f32" shape="12,1,1,1" values="0.001,0.002"/><output><port id="20"/></output></layer>
<layer id="7" type="Multiply" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="8" type="Convolution" version="opset1"><data strides="1,1" dilations="1,1" pads_begin="1,1" pads_end="1,1"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="9" type="Const" version="opset1"><data element_type="f32" shape="1,12,1,1" values="0.1,-0.2,0.05,0,0.3"/><output><port id="20"/></output></layer>
<layer id="10" type="Add" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="11" type="Relu" version="opset1"><data/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="12" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="13" type="Const" version="opset1"><data element_type="f32" shape="" values="2.55"/><output><port id="20"/></output></layer>
<layer id="14" type="FakeQuantize" version="opset1"><data levels="256"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="20"/></output></layer>
<layer id="15" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
</layers><edges>
<edge from-layer="0" from-port="20" to-layer="3" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="3" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="3" to-port="2"/>
<edge from-layer="1" from-port="20" to-layer="3" to-port="3"/>
<edge from-layer="2" from-port="20" to-layer="3" to-port="4"/>
<edge from-layer="4" from-port="20" to-layer="5" to-port="0"/>
<edge from-layer="5" from-port="20" to-layer="7" to-port="0"/>
<edge from-layer="6" from-port="20" to-layer="7" to-port="1"/>
<edge from-layer="3" from-port="20" to-layer="8" to-port="0"/>
<edge from-layer="7" from-port="20" to-layer="8" to-port="1"/>
<edge from-layer="8" from-port="20" to-layer="10" to-port="0"/>
<edge from-layer="9" from-port="20" to-layer="10" to-port="1"/>
<edge from-layer="10" from-port="20" to-layer="11" to-port="0"/>
<edge from-layer="11" from-port="20" to-layer="14" to-port="0"/>
<edge from-layer="12" from-port="20" to-layer="14" to-port="1"/>
<edge from-layer="13" from-port="20" to-layer="14" to-port="2"/>
<edge from-layer="12" from-port="20" to-layer="14" to-port="3"/>
<edge from-layer="13" from-port="20" to-layer="14" to-port="4"/>
<edge from-layer="14" from-port="20" to-layer="15" to-port="0"/>
</edges></net>
