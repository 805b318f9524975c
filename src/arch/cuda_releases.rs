//! NVIDIA's releases of CUDA: which one brought each version of PTX and each GPU, and the driver
//! that came with it.
//!
//! The source is the release history in NVIDIA's PTX ISA manual, up to version 9.4.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CudaRelease {
    pub major: u32,
    pub minor: u32,
}

const fn cuda(major: u32, minor: u32) -> CudaRelease {
    CudaRelease { major, minor }
}

/// Each release with its driver branch.
#[rustfmt::skip]
const DRIVERS: &[(CudaRelease, u32)] = &[
    (cuda(9, 0), 384), (cuda(9, 1), 390), (cuda(9, 2), 396),
    (cuda(10, 0), 410), (cuda(10, 1), 418), (cuda(10, 2), 440),
    (cuda(11, 0), 450), (cuda(11, 1), 455), (cuda(11, 2), 460), (cuda(11, 3), 465),
    (cuda(11, 4), 470), (cuda(11, 5), 495), (cuda(11, 6), 510), (cuda(11, 7), 515),
    (cuda(11, 8), 520),
    (cuda(12, 0), 525), (cuda(12, 1), 530), (cuda(12, 2), 535), (cuda(12, 3), 545),
    (cuda(12, 4), 550), (cuda(12, 5), 555), (cuda(12, 6), 560), (cuda(12, 7), 565),
    (cuda(12, 8), 570), (cuda(12, 9), 575),
    (cuda(13, 0), 580), (cuda(13, 1), 590), (cuda(13, 2), 595), (cuda(13, 3), 610),
    (cuda(13, 4), 615),
];

impl CudaRelease {
    /// The first whose driver can unpack a fatbin that `nvcc --compress-mode` has packed with zstd.
    pub const OF_ZSTD: Self = cuda(12, 4);

    /// The first whose driver launches a kernel with this many bytes of arguments, where that is
    /// not every release.
    pub fn of_argument_bytes(bytes: u64) -> Option<Self> {
        (bytes > 4096).then_some(cuda(12, 1))
    }

    /// Reads `12.9`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split('.').map(|number| number.parse().ok());
        Some(cuda(numbers.next()??, numbers.next()??))
    }

    /// The release that brought a version of PTX, such as `8.7`.
    pub fn of_ptx(version: &str) -> Option<Self> {
        let ptx = Self::parse(version)?;
        match (ptx.major, ptx.minor) {
            (6, minor @ ..=2) => Some(cuda(9, minor)),
            (6, minor @ 3..=5) => Some(cuda(10, minor - 3)),
            (7, minor) => Some(cuda(11, minor)),
            (8, minor @ ..=5) => Some(cuda(12, minor)),
            (8, minor @ 6..=8) => Some(cuda(12, minor + 1)),
            (9, minor) => Some(cuda(13, minor)),
            _ => None,
        }
    }

    /// The first toolkit that knew the GPU. No older driver runs it.
    pub fn of_sm(sm: u32) -> Option<Self> {
        match sm {
            70 => Some(cuda(9, 0)),
            75 => Some(cuda(10, 0)),
            80 => Some(cuda(11, 0)),
            86 => Some(cuda(11, 1)),
            89 | 90 => Some(cuda(11, 8)),
            100 | 120 => Some(cuda(12, 8)),
            103 | 121 => Some(cuda(12, 9)),
            88 => Some(cuda(13, 0)),
            107 => Some(cuda(13, 4)),
            _ => None,
        }
    }

    /// The oldest release whose driver loads this toolkit's cubins. From CUDA 11 on, any of the
    /// same major version does.
    pub fn oldest_for_cubins(self) -> Self {
        if self.major >= 11 {
            cuda(self.major, 0)
        } else {
            self
        }
    }

    /// `None` for a release that the table lacks.
    pub fn driver(self) -> Option<u32> {
        let (_, driver) = DRIVERS.iter().find(|(release, _)| *release == self)?;
        Some(*driver)
    }
}

impl fmt::Display for CudaRelease {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "CUDA {}.{}", self.major, self.minor)
    }
}
