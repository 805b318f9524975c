CONSTANT struct k0_type { u8 m0; u8 m1[3]; u64 m2[3]; } k0_data = {0};
struct k0_3 { u64 m0[8]; u8 m1[20]; u64 m2; u16 m3[8]; u8 m4; u8 m5; u8 m6[20]; };
struct k0_4 { u16 m0[3]; u8 m1[8]; u16 m2[3]; u64 m3[8]; u16 m4; u16 m5[20]; u16 m6[3]; };
struct k0_5 { u8 m0; uint m1; uint m2[20]; u64 m3[8]; u16 m4; uint m5[8]; u64 m6[8]; };
struct k0_6 { u64 m0; };
KERNEL k0(GLOBAL volatile u64 *out, u16 a1, u8 a2, struct k0_3 a3, IN_PLACE struct k0_4 a4, IN_PLACE struct k0_5 a5, IN_PLACE struct k0_6 a6) {
  PUT(twice(a5.m2[11]));
  PUT(a5.m5[6]);
  switch (RANDOM) { case 1: PUT(a4.m3[4]); break; case 4: return; case 9: PUT(k0_data.m1[2]); }
  switch (RANDOM) { case 1: PUT(a4.m6[1]); break; case 4: return; case 9: PUT(a4.m6[2]); }
}

CONSTANT struct k1_type { u8 m0; u16 m1[3]; uint m2[8]; uint m3[3]; } k1_data = {0};
struct k1_1 { u64 m0[20]; };
struct k1_2 { u64 m0; u64 m1; u16 m2[8]; u64 m3[3]; };
KERNEL k1(GLOBAL volatile u64 *out, struct k1_1 a1, IN_PLACE struct k1_2 a2, u8 a3) {
  switch (RANDOM) { case 1: PUT(a2.m3[2]); break; case 4: return; case 9: PUT(a3); }
  switch (RANDOM) { case 1: PUT(k1_data.m0); break; case 4: return; case 9: PUT(k1_data.m3[2]); }
  for (int i = 0; i < 8; ++i) PUT(k1_data.m2[i]);
  PUT(k1_data.m1[RANDOM % 3]);
  while (RANDOM == 5) PUT(k1_data.m3[0]);
}

CONSTANT struct k2_type { u16 m0; uint m1[8]; } k2_data = {0};
struct k2_1 { u64 m0[20]; uint m1[3]; u64 m2; u8 m3; u64 m4; };
struct k2_2 { u8 m0; u16 m1[8]; u64 m2; u16 m3; u64 m4; };
KERNEL k2(GLOBAL volatile u64 *out, IN_PLACE struct k2_1 a1, struct k2_2 a2) {
  switch (RANDOM) { case 1: PUT(a1.m0[16]); break; case 4: return; case 9: PUT(a2.m0); }
  if (RANDOM == 3) PUT(a1.m1[2]);
  switch (RANDOM) { case 1: PUT(a2.m1[0]); break; case 4: return; case 9: PUT(a2.m3); }
  PUT(a1.m3);
  PUT(twice(a2.m4));
  PUT(twice(k2_data.m0));
}

CONSTANT struct k3_type { uint m0[20]; u16 m1[3]; uint m2; u8 m3[8]; u8 m4[8]; } k3_data = {0};
struct k3_1 { u16 m0[20]; u8 m1[3]; u16 m2; u8 m3; u64 m4[8]; u16 m5[3]; u8 m6[20]; u64 m7; };
KERNEL k3(GLOBAL volatile u64 *out, IN_PLACE struct k3_1 a1, u64 a2) {
  switch (RANDOM) { case 1: PUT(k3_data.m0[6]); break; case 4: return; case 9: PUT(k3_data.m2); }
  if (RANDOM == 3) PUT(a1.m7);
  while (RANDOM == 5) PUT(k3_data.m4[1]);
}

CONSTANT struct k4_type { u16 m0; u8 m1; u16 m2; u16 m3[8]; u16 m4; uint m5[8]; uint m6; uint m7; } k4_data = {0};
KERNEL k4(GLOBAL volatile u64 *out, u64 a1) {
  if (RANDOM == 7) PUT(a1); else { PUT(k4_data.m1); PUT(1); }
  if (RANDOM == 3) PUT(k4_data.m1);
}

CONSTANT struct k5_type { uint m0; u64 m1; u16 m2[8]; } k5_data = {0};
struct k5_1 { uint m0[8]; u8 m1[3]; uint m2; u8 m3; u8 m4[8]; u8 m5; };
KERNEL k5(GLOBAL volatile u64 *out, IN_PLACE struct k5_1 a1) {
  switch (RANDOM) { case 1: PUT(k5_data.m0); break; case 4: return; case 9: PUT(a1.m0[3]); }
}

CONSTANT struct k6_type { u16 m0; u64 m1; u16 m2; u8 m3[3]; u64 m4[8]; uint m5[8]; uint m6[20]; } k6_data = {0};
struct k6_2 { u8 m0; };
struct k6_3 { u64 m0[3]; uint m1[3]; u8 m2; uint m3[8]; u64 m4; uint m5; };
struct k6_4 { u16 m0[8]; u16 m1; u16 m2; uint m3; uint m4; };
KERNEL k6(GLOBAL volatile u64 *out, u16 a1, IN_PLACE struct k6_2 a2, IN_PLACE struct k6_3 a3, IN_PLACE struct k6_4 a4) {
  while (RANDOM == 5) PUT(a4.m3);
}

CONSTANT struct k7_type { uint m0; } k7_data = {0};
struct k7_1 { u16 m0; u8 m1[8]; u8 m2; u16 m3; u16 m4[3]; };
struct k7_3 { u8 m0; };
KERNEL k7(GLOBAL volatile u64 *out, struct k7_1 a1, u8 a2, IN_PLACE struct k7_3 a3) {
  while (RANDOM == 5) PUT(a3.m0);
  if (RANDOM == 3) PUT(a1.m0);
  switch (RANDOM) { case 1: PUT(a1.m4[0]); break; case 4: return; case 9: PUT(a1.m3); }
  PUT(twice(a1.m3));
}

CONSTANT struct k8_type { u16 m0; uint m1[3]; u16 m2; u16 m3; u8 m4[20]; u64 m5[3]; } k8_data = {0};
struct k8_2 { u8 m0[3]; uint m1; uint m2[3]; u8 m3[20]; u64 m4[8]; u8 m5; uint m6[8]; u16 m7[8]; };
KERNEL k8(GLOBAL volatile u64 *out, u64 a1, struct k8_2 a2, uint a3, u64 a4, u8 a5) {
  while (RANDOM == 5) PUT(a3);
  if (RANDOM == 7) PUT(a4); else { PUT(a2.m7[3]); PUT(1); }
}

CONSTANT struct k9_type { u16 m0[20]; u64 m1; uint m2[20]; u16 m3; u8 m4[8]; uint m5; u16 m6; uint m7[20]; } k9_data = {0};
struct k9_1 { u16 m0[20]; u64 m1[8]; u8 m2; u64 m3; u16 m4; u64 m5; };
struct k9_3 { u64 m0[8]; u16 m1[8]; u8 m2[8]; u8 m3; u8 m4; u8 m5; };
KERNEL k9(GLOBAL volatile u64 *out, struct k9_1 a1, u64 a2, struct k9_3 a3) {
  while (RANDOM == 5) PUT(k9_data.m7[13]);
  PUT(a2);
  PUT(a1.m5);
  PUT(a1.m1[3]);
}

