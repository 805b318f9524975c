//! What AMD code objects add: the kernel descriptor and PAL's user data.

use super::Text;

records! {
    /// The keys are the assembler's `.amdhsa_` directives.
    pub struct Descriptor {
        pub group_segment_fixed_size: u32,
        pub private_segment_fixed_size: u32,
        pub kernarg_size: Option<u32>,
    }

    /// One register that the driver loads before a PAL shader starts.
    pub struct UserData {
        pub register: u32,
        /// The index of a dword that the application sets.
        pub entry: Option<u32>,
        pub special: Option<Text>,
        pub note: Option<Text>,
    }
}
