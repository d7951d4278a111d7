<net name="0" version="11"><layers>
<layer id="0" type="Parameter" version="opset1"><data element_type="f32" shape="?,4,?,8" values="1,-0.5,2,0,1.5,1"/><output><port id="20"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="i32" shape="?" values="0"/><output><port id="20"/></output></layer>
<layer id="2" type="Const" version="opset1"><data element_type="i64" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="3" type="Parameter" version="opset1"><data element_type="f32" shape="?,2,?,8" values="1,-0.5,2,0,0.25,1.5,1"/><output><port id="20"/></output></layer>
<layer id="4" type="ShapeOf" version="opset3"><data/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="5" type="Const" version="opset1"><data element_type="i64" shape="1" values="0"/><output><port id="20"/></output></layer>
<layer id="6" type="Gather" version="opset8"><data/><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="20"/></output></layer>
<layer id="7" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="8" type="Const" version="opset1"><data element_type="i64" shape="3" values="2,0,8"/><output><port id="20"/></output></layer>
<layer id="9" type="Concat" version="opset1"><data axis="0"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="10" type="Broadcast" version="opset3"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="11" type="ReadValue" version="opset6"><data variable_id="k" variable_type="f32" variable_shape="?,2,?,8"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="12" type="Gather" version="opset8"><data/><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="20"/></output></layer>
<layer id="13" type="Concat" version="opset1"><data axis="-2"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="14" type="Assign" version="opset6"><data variable_id="k"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="15" type="Const" version="opset1"><data element_type="i64" shape="" values="2"/><output><port id="20"/></output></layer>
<layer id="16" type="Unsqueeze" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="17" type="Const" version="opset1"><data element_type="i64" shape="5" values="1,1,2,1,1"/><output><port id="20"/></output></layer>
<layer id="18" type="Broadcast" version="opset3"><data mode="bidirectional"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="19" type="Const" version="opset1"><data element_type="i64" shape="4" values="0,4,-1,8"/><output><port id="20"/></output></layer>
<layer id="20" type="Reshape" version="opset1"><data special_zero="0"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="21" type="Parameter" version="opset1"><data element_type="f32" shape="?,2,?,8" values="1,-0.5,2,0,0.25,1.5,1"/><output><port id="20"/></output></layer>
<layer id="22" type="ShapeOf" version="opset3"><data/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="23" type="Const" version="opset1"><data element_type="i64" shape="1" values="0"/><output><port id="20"/></output></layer>
<layer id="24" type="Gather" version="opset8"><data/><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="20"/></output></layer>
<layer id="25" type="Const" version="opset1"><data element_type="f32" shape="" values="0"/><output><port id="20"/></output></layer>
<layer id="26" type="Const" version="opset1"><data element_type="i64" shape="3" values="2,0,8"/><output><port id="20"/></output></layer>
<layer id="27" type="Concat" version="opset1"><data axis="0"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="28" type="Broadcast" version="opset3"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="29" type="ReadValue" version="opset6"><data variable_id="v" variable_type="f32" variable_shape="?,2,?,8"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="30" type="Gather" version="opset8"><data/><input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="20"/></output></layer>
<layer id="31" type="Concat" version="opset1"><data axis="-2"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="32" type="Assign" version="opset6"><data variable_id="v"/><input><port id="0"/></input><output><port id="20"/></output></layer>
<layer id="33" type="Const" version="opset1"><data element_type="i64" shape="" values="2"/><output><port id="20"/></output></layer>
<layer id="34" type="Unsqueeze" version="opset1"><data/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="35" type="Const" version="opset1"><data element_type="i64" shape="5" values="1,1,2,1,1"/><output><port id="20"/></output></layer>
<layer id="36" type="Broadcast" version="opset3"><data mode="bidirectional"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="37" type="Const" version="opset1"><data element_type="i64" shape="4" values="0,4,-1,8"/><output><port id="20"/></output></layer>
<layer id="38" type="Reshape" version="opset1"><data special_zero="true"/><input><port id="0"/><port id="1"/></input><output><port id="20"/></output></layer>
<layer id="39" type="Parameter" version="opset1"><data element_type="f32" shape="1,1,?,1" values="1,-0.5,2,0,0.25,1.5,1"/><output><port id="20"/></output></layer>
<layer id="40" type="ScaledDotProductAttention" version="opset13"><data causal="false"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/></input><output><port id="20"/></output></layer>
<layer id="41" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
</layers><edges>
<edge from-layer="3" from-port="20" to-layer="4" to-port="0"/>
<edge from-layer="4" from-port="20" to-layer="6" to-port="0"/>
<edge from-layer="5" from-port="20" to-layer="6" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="6" to-port="2"/>
<edge from-layer="6" from-port="20" to-layer="9" to-port="0"/>
<edge from-layer="8" from-port="20" to-layer="9" to-port="1"/>
<edge from-layer="7" from-port="20" to-layer="10" to-port="0"/>
<edge from-layer="9" from-port="20" to-layer="10" to-port="1"/>
<edge from-layer="10" from-port="20" to-layer="11" to-port="0"/>
<edge from-layer="11" from-port="20" to-layer="12" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="12" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="12" to-port="2"/>
<edge from-layer="12" from-port="20" to-layer="13" to-port="0"/>
<edge from-layer="3" from-port="20" to-layer="13" to-port="1"/>
<edge from-layer="13" from-port="20" to-layer="14" to-port="0"/>
<edge from-layer="13" from-port="20" to-layer="16" to-port="0"/>
<edge from-layer="15" from-port="20" to-layer="16" to-port="1"/>
<edge from-layer="16" from-port="20" to-layer="18" to-port="0"/>
<edge from-layer="17" from-port="20" to-layer="18" to-port="1"/>
<edge from-layer="18" from-port="20" to-layer="20" to-port="0"/>
<edge from-layer="19" from-port="20" to-layer="20" to-port="1"/>
<edge from-layer="21" from-port="20" to-layer="22" to-port="0"/>
<edge from-layer="22" from-port="20" to-layer="24" to-port="0"/>
<edge from-layer="23" from-port="20" to-layer="24" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="24" to-port="2"/>
<edge from-layer="24" from-port="20" to-layer="27" to-port="0"/>
<edge from-layer="26" from-port="20" to-layer="27" to-port="1"/>
<edge from-layer="25" from-port="20" to-layer="28" to-port="0"/>
<edge from-layer="27" from-port="20" to-layer="28" to-port="1"/>
<edge from-layer="28" from-port="20" to-layer="29" to-port="0"/>
<edge from-layer="29" from-port="20" to-layer="30" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="30" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="30" to-port="2"/>
<edge from-layer="30" from-port="20" to-layer="31" to-port="0"/>
<edge from-layer="21" from-port="20" to-layer="31" to-port="1"/>
<edge from-layer="31" from-port="20" to-layer="32" to-port="0"/>
<edge from-layer="31" from-port="20" to-layer="34" to-port="0"/>
<edge from-layer="33" from-port="20" to-layer="34" to-port="1"/>
<edge from-layer="34" from-port="20" to-layer="36" to-port="0"/>
<edge from-layer="35" from-port="20" to-layer="36" to-port="1"/>
<edge from-layer="36" from-port="20" to-layer="38" to-port="0"/>
<edge from-layer="37" from-port="20" to-layer="38" to-port="1"/>
<edge from-layer="0" from-port="20" to-layer="40" to-port="0"/>
<edge from-layer="20" from-port="20" to-layer="40" to-port="1"/>
<edge from-layer="38" from-port="20" to-layer="40" to-port="2"/>
<edge from-layer="39" from-port="20" to-layer="40" to-port="3"/>
<edge from-layer="40" from-port="20" to-layer="41" to-port="0"/>
</edges></net>
