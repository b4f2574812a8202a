//! What a render says when it is done, to people and to programs.

use super::job::{Job, interrupted};
use crate::{
    options::Stage,
    terminal::{count, warnings_json},
};
use restir::Named;
use serde_json::{Value, json};

pub fn summary(job: &Job) -> String {
    let (account, output) = (&job.account, job.arguments.output.display());
    let (frames, files) = (count(account.frames, "frame"), count(account.written.len() as u64, "file"));
    let [width, height] = job.stage.settings.size;
    let cost = format!(
        "{width}x{height}, {}, {frames} in {:.2} s after {:.2} s of loading",
        count(job.renderer.scene().light_count(), "light"),
        account.render_time.as_secs_f64(),
        account.load_time.as_secs_f64(),
    );
    match (job.arguments.sequence.is_some(), interrupted()) {
        (false, false) => format!("Wrote {output}: {cost}"),
        (false, true) => format!("Interrupted: wrote {output} as far as it had got, after {frames}"),
        (true, false) if account.skipped > 0 => {
            format!("Wrote {files} of {output} and skipped {}: {cost}", account.skipped)
        }
        (true, false) => format!("Wrote {files} of {output}: {cost}"),
        (true, true) => format!("Interrupted: wrote {files} of {output}. Add --skip-existing to carry on"),
    }
}

pub fn json(job: &Job, adapter: &str) -> Value {
    let (account, options) = (&job.account, &job.arguments.options.scene);
    let Stage { scene, settings, shot, env } = &job.stage;
    let per_frame = |total: f64| total / account.frames.max(1) as f64;
    let exposure = account.exposure_stops.map(|stops| format!("--exposure={stops}"));
    let flags = exposure.into_iter().chain(shot.flags(scene)).chain(options.environment_flags(env.as_deref()));
    json!({
        "adapter": adapter,
        "rays": job.renderer.scene().rays().name(),
        "triangles": scene.triangle_count(),
        "lights": job.renderer.scene().light_count(),
        "size": settings.size,
        "mode": settings.mode.name(),
        "seed": settings.seed,
        "frames": account.frames,
        "load_seconds": account.load_time.as_secs_f64(),
        "render_seconds": account.render_time.as_secs_f64(),
        "frame_ms": per_frame(1000.0 * account.render_time.as_secs_f64()),
        "pass_ms": account.passes.iter().map(|(&pass, &total)| (pass, per_frame(total))).collect::<Value>(),
        "gpu_bytes": job.renderer.gpu_bytes(),
        "exposure": account.exposure_stops,
        "camera": shot.json(scene),
        "environment": {
            "env": env,
            "env_intensity": options.env_intensity.unwrap_or(1.0),
            "env_rotation": options.env_rotation.unwrap_or(0.0),
        },
        "flags": flags.collect::<Value>(),
        "warnings": warnings_json(&scene.warnings),
        "written": account.written.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
        "skipped": account.skipped,
        "interrupted": interrupted(),
    })
}
