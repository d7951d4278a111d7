<net name="653649354" version="11"><layers>
<layer id="0" type="Parameter" version="opset2"><data element_type="f32" shape="1,1,2" values="1,2"/><output><port id="20"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="f32" shape="1,1,65535" values="1,10,100"/><output><port id="20"/></output></layer>
<layer id="2" type="ConvolutionBackpropData" version="opset1"><data strides="2"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="3" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
</layers><edges>
<edge from-layer="0" from-port="20" to-layer="2" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="2" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="3" to-port="0"/>
</edges></net>