//! The device that renders.

use super::Hardware;
use crate::screen::Alarm;
use restir::{Error, Gpu, shaders::Shaders, wgpu};

pub struct Device {
    pub gpu: Gpu,
    pub info: wgpu::AdapterInfo,
    alarm: Alarm,
}

pub struct Failure {
    pub message: String,
    pub device_lost: bool,
}

impl Device {
    pub fn open(hardware: &Hardware, shaders: Shaders) -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = Gpu::choose_adapter(&instance, hardware.adapter.as_deref())?;
        let gpu = Gpu::open(&adapter, hardware.rays)?.with_shaders(shaders);
        Ok(Self { alarm: Alarm::new(gpu.device()), gpu, info: adapter.get_info() })
    }

    pub fn is_slow(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Failure> {
        let result = self.alarm.guard(work).map_err(|message| Failure { message, device_lost: true })?;
        result.map_err(|error| Failure { message: error.to_string(), device_lost: false })
    }
}
