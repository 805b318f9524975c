// Stages that agree, and stages that each differ from them in one way.
struct Vertex { float4 position : SV_Position; float3 normal : NORMAL; float2 uv : TEXCOORD; float fog : FOG; };
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float3 centre : CENTRE; };
struct QuadPatch { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };

Vertex place(float4 position : POSITION) { return (Vertex)position.x; }
float3 unplaced(float3 normal : NORMAL) : NORMAL { return normal; }

Patch factors(InputPatch<Vertex, 3> points) { return (Patch)points[0].fog; }
[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
Vertex hull(InputPatch<Vertex, 3> points, uint index : SV_OutputControlPointID) { return points[index]; }

[domain("tri")] Vertex three(Patch patch, const OutputPatch<Vertex, 3> points) { return points[2]; }
[domain("tri")] Vertex four(Patch patch, const OutputPatch<Vertex, 4> points) { return points[3]; }
[domain("quad")] Vertex quad(QuadPatch patch, const OutputPatch<Vertex, 3> points) { return points[2]; }

[maxvertexcount(1)] void whole(triangle Vertex corners[3], inout PointStream<Vertex> stream) { stream.Append(corners[0]); }
[maxvertexcount(1)] void dots(point Vertex corners[1], inout PointStream<Vertex> stream) { stream.Append(corners[0]); }

float4 numbered(Vertex vertex, uint id : SV_PrimitiveID, bool front : SV_IsFrontFace) : SV_Target { return id + front; }
float4 layered(Vertex vertex, uint layer : SV_RenderTargetArrayIndex) : SV_Target { return layer; }
float4 shuffled(uint material : MATERIAL, float fog : FOG, float2 uv : TEXCOORD) : SV_Target { return material + fog + uv.x; }

#ifdef WORDS
struct Payload { uint words[WORDS]; };
struct Primitive { uint material : MATERIAL; };
groupshared Payload outgoing;

[numthreads(1, 1, 1)] void launch() { outgoing = (Payload)1; DispatchMesh(1, 1, 1, outgoing); }

[outputtopology("triangle")] [numthreads(1, 1, 1)]
void build(in payload Payload given, out vertices Vertex corners[1], out indices uint3 faces[1], out primitives Primitive extras[1]) {
    SetMeshOutputCounts(1, 1);
    corners[0] = (Vertex)given.words[0];
    faces[0] = 0;
    extras[0].material = 1;
}
#endif
