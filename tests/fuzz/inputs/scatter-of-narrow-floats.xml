<net name="2312116820" version="11"><layers>
<layer id="0" type="Parameter" version="opset1"><data element_type="f4e2m1" shape="3" values="1,2,3"/><output><port id="20"/></output></layer>
<layer id="1" type="Parameter" version="opset1"><data element_type="i64" shape="3" values="0,-1,0"/><output><port id="20"/></output></layer>
<layer id="2" type="Parameter" version="opset1"><data element_type="f4e2m1" shape="3" values="10,1099511627775,30"/><output><port id="20"/></output></layer>
<layer id="3" type="Parameter" version="opset1"><data element_type="i64" shape="" values="1e-40"/><output><port id="20"/></output></layer>
<layer id="4" type="ScatterElementsUpdate" version="opset12"><data reduction="sum"/><input><port id="0"/><port id="1"/><port id="2"/><port id="3"/></input><output><port id="20"/></output></layer>
<layer id="5" type="Result" version="opset1"><data/><input><port id="0"/></input></layer>
</layers><edges>
<edge from-layer="0" from-port="20" to-layer="4" to-port="0"/>
<edge from-layer="1" from-port="20" to-layer="4" to-port="1"/>
<edge from-layer="2" from-port="20" to-layer="4" to-port="2"/>
<edge from-layer="3" from-port="20" to-layer="4" to-port="3"/>
<edge from-layer="4" from-port="20" to-layer="5" to-port="0"/>
</edges></net>