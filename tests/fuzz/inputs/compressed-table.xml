<net name="3494166712" version="11"><layers><layer id="8" type="Parameter" version="opset1"><data element_type="i64" shape="?"/><output><port id="0"/></output></layer>
<layer id="0" type="Const" version="opset1"><data element_type="i8" shape="200,3,37" values="97,-18,-121,120,-101,-45,-84,69,-65,115,-27,66,6,14,53,4,-3,67,-76,87,90,40,109,-44"/><output><port id="0"/></output></layer>
<layer id="1" type="Convert" version="opset1"><data destination_type="f32"/><input><port id="0"/></input><output><port id="1"/></output></layer>
<layer id="2" type="Const" version="opset1"><data element_type="f32" shape="" values="-3"/><output><port id="0"/></output></layer>
<layer id="3" type="Const" version="opset1"><data element_type="f32" shape="200,3,1" values="-0.7731,0.4006,0.2259,-0.8543,-0.5671,0.2724,-0.7297,0.7774,-0.01788,0.7771,0.3969,0.4238,-0.03967,-0.328,0.4348,0.5978,-0.3879,-0.7922,-0.6539,0.176,0.6389,0.8714,0.3393,-0.6178"/><output><port id="0"/></output></layer>
<layer id="4" type="Const" version="opset1"><data element_type="i32" shape="2" values="200,-1"/><output><port id="0"/></output></layer>
<layer id="5" type="Subtract" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="6" type="Multiply" version="opset1"><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="7" type="Reshape" version="opset1"><data special_zero="0"/><input><port id="0"/><port id="1"/></input><output><port id="2"/></output></layer>
<layer id="9" type="Const" version="opset1"><data element_type="i32" shape="" values="0"/><output><port id="0"/></output></layer>
<layer id="10" type="Gather" version="opset8"><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="3"/></output></layer>
<layer id="11" type="Result" version="opset1"><input><port id="0"/></input></layer>
</layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
<edge from-layer="1" from-port="1" to-layer="5" to-port="0"/>
<edge from-layer="2" from-port="0" to-layer="5" to-port="1"/>
<edge from-layer="5" from-port="2" to-layer="6" to-port="0"/>
<edge from-layer="3" from-port="0" to-layer="6" to-port="1"/>
<edge from-layer="6" from-port="2" to-layer="7" to-port="0"/>
<edge from-layer="4" from-port="0" to-layer="7" to-port="1"/>
<edge from-layer="7" from-port="2" to-layer="10" to-port="0"/>
<edge from-layer="8" from-port="0" to-layer="10" to-port="1"/>
<edge from-layer="9" from-port="0" to-layer="10" to-port="2"/>
<edge from-layer="10" from-port="3" to-layer="11" to-port="0"/>
</edges><rt_info/></net>