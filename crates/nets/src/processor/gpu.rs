//! Finding a GPU through wgpu: WebGPU in a browser, and Vulkan, Metal or DirectX elsewhere.

use burn::tensor::wgpu::wgpu::DeviceType;
use futures::lock::Mutex;
use serilab_core::Device;

use super::{Processor, Unusable};
use crate::ops::Ops;

#[derive(Clone)]
struct Opened {
    processor: Processor,
    is_software: bool,
}

pub async fn open(choice: Device) -> Result<Processor, Unusable> {
    let Opened { processor, is_software } = opened().await?;
    if is_software && choice != Device::Gpu {
        Err(Unusable::of("the only one is emulated"))
    } else {
        Ok(processor)
    }
}

async fn opened() -> Result<Opened, Unusable> {
    // burn can set a device up only once in a process.
    static OPENED: Mutex<Option<Result<Opened, Unusable>>> = Mutex::new(None);
    let mut opened = OPENED.lock().await;
    if let Some(opened) = &*opened {
        return opened.clone();
    }
    let setup = burn::tensor::Device::wgpu_options().init_with_setup_async().await;
    let found = setup.map_err(|error| Unusable::of(&error.to_string())).map(|(device, setup)| {
        let about = setup.adapter.get_info();
        let name = if about.name.is_empty() { "GPU".to_owned() } else { format!("GPU ({})", about.name) };
        Opened {
            processor: Processor { device, ops: Ops::Stock, name },
            is_software: about.device_type == DeviceType::Cpu,
        }
    });
    opened.insert(found).clone()
}
