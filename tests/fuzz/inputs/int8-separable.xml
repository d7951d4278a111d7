<net name="0" version="11"><layers>
<layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="1,8,5,6" values="1,-0.5,2,0,0.25,1.5,1"/><output><port id="20"/></output></layer>
<layer id="1" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="2" type="Const" version="opset1"><data element_type="f32" shape="" values="2.55"/><output><port id="20"/></output></layer>
<layer id="3" type="FakeQuantize" version="opset1"><data levels="256"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="20"/></output></layer>
<layer id="4" type="Const" version="opset1"><data element_type="i8" shape="8,1,1,3,3" values="3,-7,20,0,-128,127,1"/><output><port id="20"/></output></layer>
<layer id="5" type="Convert" version="opset1"><data destination_type="f32"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="6" type="Const" version="opset1"><data element_type="f32" shape="8,1,1,1,1" values="0.001,0.002"/><output><port id="20"/></output></layer>
<layer id="7" type="Multiply" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="8" type="GroupConvolution" version="opset1"><data strides="1,1" dilations="1,1" pads_begin="1,1" pads_end="1,1"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="9" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="10" type="Const" version="opset1"><data element_type="f32" shape="" values="2.55"/><output><port id="20"/></output></layer>
<layer id="11" type="FakeQuantize" version="opset1"><data levels="256"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="20"/></output></layer>
<layer id="12" type="Const" version="opset1"><data element_type="i8" shape="8,8,1,1" values="3,-7,20,0,-128,127,1"/><output><port id="20"/></output></layer>
<layer id="13" type="Convert" version="opset1"><data destination_type="f32"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="14" type="Const" version="opset1"><data element_type="f32" shape="8,1,1,1" values="0.001,0.002"/><output><port id="20"/></output></layer>
<layer id="15" type="Multiply" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="16" type="Convolution" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="17" type="Add" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="18" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="19" type="Const" version="opset1"><data element_type="f32" shape="" values="2.55"/><output><port id="20"/></output></layer>
<layer id="20" type="FakeQuantize" version="opset1"><data levels="256"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="20"/></output></layer>
<layer id="21" type="MaxPool" version="opset1"><data kernel="2,2" strides="2,2"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="22" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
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
<edge from-layer="8" from-port="20" to-layer="11" to-port="0"/>
<edge from-layer="9" from-port="20" to-layer="11" to-port="1"/>
<edge from-layer="10" from-port="20" to-layer="11" to-port="2"/>
<edge from-layer="9" from-port="20" to-layer="11" to-port="3"/>
<edge from-layer="10" from-port="20" to-layer="11" to-port="4"/>
<edge from-layer="12" from-port="20" to-layer="13" to-port="0"/>
<edge from-layer="13" from-port="20" to-layer="15" to-port="0"/>
<edge from-layer="14" from-port="20" to-layer="15" to-port="1"/>
<edge from-layer="11" from-port="20" to-layer="16" to-port="0"/>
<edge from-layer="15" from-port="20" to-layer="16" to-port="1"/>
<edge from-layer="16" from-port="20" to-layer="17" to-port="0"/>
<edge from-layer="3" from-port="20" to-layer="17" to-port="1"/>
<edge from-layer="17" from-port="20" to-layer="20" to-port="0"/>
<edge from-layer="18" from-port="20" to-layer="20" to-port="1"/>
<edge from-layer="19" from-port="20" to-layer="20" to-port="2"/>
<edge from-layer="18" from-port="20" to-layer="20" to-port="3"/>
<edge from-layer="19" from-port="20" to-layer="20" to-port="4"/>
<edge from-layer="20" from-port="20" to-layer="21" to-port="0"/>
<edge from-layer="21" from-port="20" to-layer="22" to-port="0"/>
</edges></net>
