// A member in the last register of an array of matrices.
cbuffer Skin { row_major float3x2 bones[2]; float weight; float3x3 normals[3]; float scale; };

float4 bend() : SV_Position { return bones[1][2][1] + weight + normals[2][1][1] + scale; }
