#version 450
layout(binding = 0) volatile buffer Out { uint word; } result;
#define RANDOM result.word
#define PUT(value) result.word = (value)
uint twice(uint value) { return 2 * value; }

layout(std430, binding = 1) buffer B0 { uint m0[8]; uint m1; uint m2; uint m3; } b0;
void f0() {
  switch (RANDOM) { case 1: PUT(b0.m1); break; case 4: return; case 9: PUT(b0.m1); }
  if (RANDOM == 3) PUT(b0.m2);
  PUT(b0.m2);
}

layout(std430, binding = 2) buffer B1 { uint m0; uint m1; uint m2; uint m3[8]; } b1;
void f1() {
  switch (RANDOM) { case 1: PUT(b1.m1); break; case 4: return; case 9: PUT(b1.m0); }
  while (RANDOM == 5) PUT(b1.m2);
  if (RANDOM == 7) PUT(b1.m0); else { PUT(b1.m0); PUT(1); }
}

layout(std430, binding = 3) buffer B2 { uint m0[8]; uint m1; uint m2; uint m3[3]; uint m4[8]; uint m5; } b2;
void f2() {
  if (RANDOM == 7) PUT(b2.m4[3]); else { PUT(b2.m5); PUT(1); }
  if (RANDOM == 7) PUT(b2.m4[6]); else { PUT(b2.m4[4]); PUT(1); }
  PUT(b2.m4[3]);
  if (RANDOM == 7) PUT(b2.m5); else { PUT(b2.m3[2]); PUT(1); }
  if (RANDOM == 3) PUT(b2.m2);
  PUT(b2.m5);
}

layout(std430, binding = 4) buffer B3 { uint m0[20]; uint m1; uint m2; uint m3; uint m4[20]; uint m5[20]; uint m6; } b3;
void f3() {
  if (RANDOM == 7) PUT(b3.m6); else { PUT(b3.m2); PUT(1); }
  for (int i = 0; i < 20 && RANDOM != 0; ++i) PUT(b3.m4[i]);
  PUT(twice(b3.m3));
  if (RANDOM == 3) PUT(b3.m0[16]);
}

layout(std430, binding = 5) buffer B4 { uint m0[20]; uint m1[8]; } b4;
void f4() {
  PUT(b4.m0[7]);
  for (int i = 0; i < 8; ++i) PUT(b4.m1[i]);
  if (RANDOM == 3) PUT(b4.m1[3]);
}

layout(std430, binding = 6) buffer B5 { uint m0[8]; uint m1[20]; uint m2; uint m3[20]; uint m4[8]; uint m5; uint m6; uint m7; } b5;
void f5() {
  if (RANDOM == 3) PUT(b5.m2);
}

layout(std430, binding = 7) buffer B6 { uint m0[8]; uint m1; uint m2[20]; uint m3; uint m4[3]; } b6;
void f6() {
  PUT(twice(b6.m0[4]));
  if (RANDOM == 3) PUT(b6.m3);
}

layout(std430, binding = 8) buffer B7 { uint m0[8]; } b7;
void f7() {
  while (RANDOM == 5) PUT(b7.m0[7]);
}

layout(std430, binding = 9) buffer B8 { uint m0; uint m1[3]; } b8;
void f8() {
  if (RANDOM == 3) PUT(b8.m1[1]);
  if (RANDOM == 7) PUT(b8.m1[2]); else { PUT(b8.m1[2]); PUT(1); }
}

layout(std430, binding = 10) buffer B9 { uint m0[3]; uint m1; uint m2; uint m3; uint m4; } b9;
void f9() {
  if (RANDOM == 7) PUT(b9.m4); else { PUT(b9.m2); PUT(1); }
  PUT(b9.m1);
  switch (RANDOM) { case 1: PUT(b9.m0[0]); break; case 4: return; case 9: PUT(b9.m3); }
  PUT(b9.m0[1]);
}

void main() { f0(); f1(); f2(); f3(); f4(); f5(); f6(); f7(); f8(); f9(); }
