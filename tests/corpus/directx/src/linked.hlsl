// Stages that follow packing.hlsl's vertex shader, or fail to, and a pair that shares a root signature.
cbuffer Placed : register(b3) { float4 tint : packoffset(c2); };
cbuffer Material : register(b0) { float4 albedo; };  // the vertex shader has another buffer in its b0

float4 fits(float4 position : SV_POSITION, float2 uv : texcoord, bool front : SV_IsFrontFace) : SV_Target {
  return front ? tint * uv.x : albedo;
}
float4 skips(float2 uv : TEXCOORD0, float3 normal : NORMAL) : SV_Target { return uv.x * normal.xyzz; }

#define ROOT "RootFlags(DENY_MESH_SHADER_ROOT_ACCESS), RootConstants(num32BitConstants = 4, b1)"
#ifdef SWAPPED
cbuffer Draw : register(b1) { float scale; float3 shift; float4 late; };
#else
cbuffer Draw : register(b1) { float3 shift; float scale; };
#endif
[RootSignature(ROOT)] float4 place(float3 position : POSITION) : SV_Position { return float4(position + shift, scale); }
#ifdef SWAPPED
[RootSignature(ROOT)] float4 paint() : SV_Target { return late * scale; }
#endif
