<net name="0" version="4"><layers><layer id="0" name="store" type="Memory" precision="FP32"><data id="r 1" index="0" size="2"/><input><port id="0" port_shape=""/></input></layer>
<layer id="1" name="x" type="Input" precision="FP32"><output><port id="9" port_shape="1,1"/></output></layer>
<layer id="2" name="load" type="Memory" precision="FP32"><data id="r 1" index="1" size="2"/><output><port id="9" port_shape="1,1"/></output></layer>
<layer id="3" name="sum" type="Eltwise" precision="FP32"><input><port id="0" port_shape=""/><port id="1" port_shape=""/></input><output><port id="9" port_shape="1,1"/></output></layer>
<layer id="4" name="y" type="Neg" precision="FP32"><input><port id="0" port_shape=""/></input><output><port id="9" port_shape="1,1"/></output></layer>
</layers><edges><edge from-layer="1" from-port="9" to-layer="3" to-port="0"/>
<edge from-layer="2" from-port="9" to-layer="3" to-port="1"/>
<edge from-layer="3" from-port="9" to-layer="0" to-port="0"/>
<edge from-layer="3" from-port="9" to-layer="4" to-port="0"/>
</edges></net>