cbuffer Tail : register(b0) { float3x3 m; float f; };
float4 main() : SV_Target { return f * m[0][0]; }
