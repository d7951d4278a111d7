<net name="673619265" version="11"><layers>
<layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="2,4,0,0" values="0,0,0.3,0.6,0,0,0.6,0.3"/><output><port id="20"/></output></layer>
<layer id="1" type="Const" version="opset1"><data element_type="f32" shape="2,8,0,0" values="-1"/><output><port id="20"/></output></layer>
<layer id="2" type="Const" version="opset1"><data element_type="f32" shape="3" values="20,20"/><output><port id="20"/></output></layer>
<layer id="3" type="Proposal" version="opset17"><data base_size="1048576" ratio="0,0.25" scale="2" pre_nms_topn="9" post_nms_topn="2" nms_thresh="0.3" /><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="20"/></output></layer>
<layer id="4" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>

<layer id="6000" type="Const" version="opset1"><data element_type="f32" shape="3" values="-1,0,0"/><output><port id="20"/></output></layer>
<layer id="6001" type="Const" version="opset5"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="6002" type="Const" version="opset1"><data element_type="f32" shape="0" values="0"/><output><port id="20"/></output></layer>
<layer id="6003" type="Const" version="opset1"><data element_type="f32" shape="" values="-1"/><output><port id="20"/></output></layer>
<layer id="6004" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="6005" type="FakeQuantize" version="opset1"><data levels="2"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/><port id="4"/></input><output><port id="20"/></output></layer>
<layer id="6006" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
</layers><edges>
<edge from-layer="0" from-port="20" to-layer="3" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="3" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="3" to-port="2"/>
<edge from-layer="3" from-port="20" to-layer="4" to-port="0"/>

<edge from-layer="0" from-port="20" to-layer="6005" to-port="0"/>
<edge from-layer="6001" from-port="20" to-layer="6005" to-port="1"/>
<edge from-layer="6002" from-port="20" to-layer="6005" to-port="2"/>
<edge from-layer="6003" from-port="20" to-layer="6005" to-port="3"/>
<edge from-layer="6004" from-port="20" to-layer="6005" to-port="4"/>
<edge from-layer="6005" from-port="20" to-layer="6006" to-port="0"/>
</edges></net>