// The arguments of `padded` in nvidia/src/params.cu, and of `saxpy` in amdhsa/src/kernels.hip,
// and a struct of spirv/src/layouts.comp.
#![no_std]

#[repr(C)]
pub struct PaddedArgs { pub c: i8, pub d: f64, pub s: i16, pub out: *mut i64, pub flag: bool }
pub struct Reordered { pub n: i32, pub a: f32, pub x: *const f32, pub y: *mut f32 }
#[repr(C)]
pub struct Vec3(f32, f32, f32);
#[repr(C)]
pub struct Light { pub position: Vec3, pub range: f32, pub cone: [f32; 2] }

#[no_mangle]
pub fn launch(padded: &PaddedArgs, saxpy: &Reordered, _light: &Light) -> bool { padded.flag && saxpy.n > 0 }
