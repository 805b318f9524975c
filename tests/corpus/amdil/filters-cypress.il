il_cs_2_0
dcl_cb cb0[15]
dcl_cb cb1[10]
;ARGSTART:__OpenCL_convolve_kernel
;version:3:1:104
;device:cypress
;uniqueid:1024
;memory:hwprivate:0
;memory:hwregion:0
;memory:hwlocal:1296
;cws:16:16:1
;image:source:2D:RO:0:1:0
;value:filter:u32:1:1:32
;pointer:pixels:float:1:1:48:uav:11:16:RW:0:1
;pointer:curve:float:1:1:64:hc:3:4:RO:0:0
;value:tint:u8:4:1:80
;value:origin:i64:3:1:96
;value:gain:float:1:1:112
;value:window:struct:20:1:128
;memory:datareqd
;sampler:filter:0:0:0
;sampler:unknown_22:1:1:22
;uavid:11
;reflection:0:image2d_t
;reflection:1:sampler_t
;reflection:2:float4*
;reflection:3:float*
;reflection:4:uchar4
;reflection:5:long3
;reflection:6:float
;reflection:7:struct window
;constarg:3:curve
;ARGEND:__OpenCL_convolve_kernel
;ARGSTART:convolve
;uniqueid:1025
;printf_fmt:0:1:4:11:clipped %d\n;
;ARGEND:convolve
;#DATASTART:2:96
;#i32:32:9:ffffffff:0:1:fffffffe:0:2:ffffffff:0:1
;#float:0:5:3d800000:3e800000:3ec00000:3e800000:3d800000
;#i16:80:3:4d:96:1d
;#DATAEND:2
;#DATASTART:16
;#double:0:1:400921fb54442d18
;#DATAEND
end
