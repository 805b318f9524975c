//! The small files under `samples/`, each with the view that it opens on.

use super::route::{CHECK, FILTER, TAB, VIEW};
use crate::bytes::Result;
use crate::web::input::PickedInput;

#[derive(PartialEq)]
pub struct Sample {
    pub title: &'static str,
    pub file: &'static str,
    pub route: &'static [(&'static str, &'static str)],
    /// The file that "Check my struct" starts with.
    host_file: Option<&'static str>,
    /// The build that `file` is compared with.
    new_build: Option<&'static str>,
}

pub struct SampleFiles {
    pub input: PickedInput,
    pub host_file: Option<PickedInput>,
    pub new_build: Option<PickedInput>,
}

impl Sample {
    const fn new(title: &'static str, file: &'static str) -> Self {
        Self {
            title,
            file,
            route: &[],
            host_file: None,
            new_build: None,
        }
    }

    const fn on(self, route: &'static [(&'static str, &'static str)]) -> Self {
        Self { route, ..self }
    }

    pub async fn fetch(&self) -> Result<SampleFiles> {
        let get =
            async |file: &str| PickedInput::from_url(file.into(), &format!("samples/{file}")).await;
        let get_any = async |file: Option<&str>| match file {
            Some(file) => get(file).await.map(Some),
            None => Ok(None),
        };
        Ok(SampleFiles {
            input: get(self.file).await?,
            host_file: get_any(self.host_file).await?,
            new_build: get_any(self.new_build).await?,
        })
    }
}

const ON_BUFFERS: &[(&str, &str)] = &[(TAB, "buffers")];

pub struct Question {
    /// Its title is the question.
    pub sample: Sample,
    pub what_to_do: &'static str,
}

pub const QUESTIONS: &[Question] = &[
    Question {
        sample: Sample::new(
            "Will this wheel run on my GPU?",
            "demo-1.0-py3-none-any.whl",
        )
        .on(&[(VIEW, "capabilities")]),
        what_to_do: "Drop a wheel or a library, and get a verdict for each generation of GPU.",
    },
    Question {
        sample: Sample {
            host_file: Some("sun-host.o"),
            ..Sample::new("Why does my struct read wrong?", "sun.spv")
                .on(&[(TAB, "buffers"), (CHECK, "1")])
        },
        what_to_do: "Check your host struct against the offsets that the GPU reads.",
    },
    Question {
        sample: Sample {
            new_build: Some("new.hipfb"),
            ..Sample::new("What changed between two builds?", "old.hipfb").on(&[(VIEW, "compare")])
        },
        what_to_do: "Drop both, and see lost kernels, moved arguments and new spills.",
    },
    Question {
        sample: Sample::new("Do my shader stages agree?", "stages.zip").on(&[(VIEW, "pipeline")]),
        what_to_do: "Drop a pipeline’s shaders, and see where their inputs and bindings differ.",
    },
    Question {
        sample: Sample::new("Which byte is which argument?", "hip-kernels-gfx90a.hsaco"),
        what_to_do: "See every argument’s offset, with the padding and the hidden arguments.",
    },
    Question {
        sample: Sample::new("What limits my kernel’s occupancy?", "new.hipfb")
            .on(&[(FILTER, "crowded"), (TAB, "resources")]),
        what_to_do: "Find the limiting resource, and the smallest change that helps.",
    },
    Question {
        sample: Sample::new("Where do my constants live?", "banks-sm_75.cubin").on(ON_BUFFERS),
        what_to_do: "Map constant banks, uniform blocks and push constants, byte by byte.",
    },
];

pub struct VendorSamples {
    pub name: &'static str,
    pub file_kinds: &'static str,
    pub samples: &'static [Sample],
}

pub const VENDORS: &[VendorSamples] = &[
    VendorSamples {
        name: "AMD",
        file_kinds: "Code objects, HIP and OpenMP bundles, PAL pipelines, AMDIL",
        samples: &[
            Sample::new("Library for several GPUs", "libthree-bundles.so"),
            Sample::new("AMDIL buffers", "filters-cypress.il").on(ON_BUFFERS),
        ],
    },
    VendorSamples {
        name: "NVIDIA",
        file_kinds: "Cubins, PTX and fatbins",
        samples: &[Sample::new("CUDA kernels", "cuda-kernels-sm_86.cubin")],
    },
    VendorSamples {
        name: "Intel",
        file_kinds: "Zebins, patch tokens, ocloc fat binaries, SYCL libraries",
        samples: &[
            Sample::new("Struct arguments", "structs-bmg.zebin"),
            Sample::new("Images and samplers", "images-dg2.zebin"),
        ],
    },
    VendorSamples {
        name: "SPIR-V",
        file_kinds: "Vulkan shaders; OpenCL, SYCL and HIP kernels",
        samples: &[
            Sample::new("Buffer layouts", "layouts.spv").on(ON_BUFFERS),
            Sample::new("OpenCL structs", "structs.spv"),
        ],
    },
];
