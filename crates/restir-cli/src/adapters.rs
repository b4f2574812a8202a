//! `restir adapters`.

use crate::{failure::Result, terminal};
use restir::{Gpu, wgpu};
use serde_json::{Value, json};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "The first is the default. Choose another with --adapter, by index or by part of its name.")]
pub struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let adapters = Gpu::adapters(&instance());
    if adapters.is_empty() {
        return Err(restir::Error::NoAdapter.into());
    }
    let (entries, lines): (Vec<_>, Vec<_>) = adapters.iter().enumerate().map(describe).unzip();
    if arguments.json { terminal::print_json(&json!({ "adapters": entries })) } else { terminal::print_lines(lines) }?;
    Ok(ExitCode::SUCCESS)
}

fn describe((index, adapter): (usize, &wgpu::Adapter)) -> (Value, String) {
    let wgpu::AdapterInfo { name, backend, device_type, driver, driver_info, .. } = adapter.get_info();
    let driver = format!("{driver} {driver_info}").trim().to_owned();
    let kind = match device_type {
        wgpu::DeviceType::DiscreteGpu => "discrete",
        wgpu::DeviceType::IntegratedGpu => "integrated",
        wgpu::DeviceType::VirtualGpu => "virtual",
        wgpu::DeviceType::Cpu => "cpu",
        wgpu::DeviceType::Other => "other",
    };
    let ray_queries = adapter.features().contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY);
    let rays = if ray_queries { "ray queries" } else { "no ray queries" };
    let entry = json!({
        "index": index, "name": name, "kind": kind, "backend": backend.to_str(), "driver": driver,
        "ray_queries": ray_queries,
    });
    (entry, format!("{index}  {name}: {kind}, {backend}, {driver}, {rays}"))
}
