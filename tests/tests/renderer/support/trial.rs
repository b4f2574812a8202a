//! The test for bias: renders a scene with seed after seed, until the mean is known well enough to judge.

use super::{
    formulas::lattice,
    gpu,
    oracle::{Oracle, Ray},
    renderer_on,
    stage::{DOWN, FLOOR_COLOR, camera_of, scatter},
    statistics::{Estimate, compare, region_means, regions},
    with,
};
use restir::{
    Cone, Gpu, Light, LightShape, Mode, Preset, Renderer, Scene, Settings,
    glam::{DVec2, DVec3, UVec2, Vec3},
};

const FEWEST_RUNS: usize = 16;
const MOST_RUNS: usize = 1500;
/// With this many lights or fewer, the default preset does without pools.
const FEW_LIGHTS: u64 = 4;

pub enum Truth {
    Oracle,
    /// The radiance along a camera ray.
    Formula(Box<dyn Fn(&Ray) -> DVec3>),
    /// The `power` preset, which neither resamples nor remembers, on a scene that was uploaded afresh.
    Power,
}

pub enum Verdict {
    Unbiased,
    Biased(String),
    TooNoisy(String),
}

pub struct Trial {
    /// Shown once at the start of each run, and not measured.
    pub lead_in: Vec<Scene>,
    /// Shown in turn, a frame each, over and over. Only the last pose is measured: over a whole path, a shadow that
    /// lags would be as much too dark as too bright.
    pub poses: Vec<Scene>,
    /// How often each run goes through the poses.
    pub cycles: u32,
    pub truth: Truth,
    pub size: [u32; 2],
    /// Regions across and down, in each of which a bias of 6% must be in sight.
    pub grid: [u32; 2],
}

impl Trial {
    pub fn of(scene: Scene) -> Self {
        Self { cycles: 6, ..Self::moving([scene]) }
    }

    pub fn moving(poses: impl Into<Vec<Scene>>) -> Self {
        let poses = poses.into();
        let cycles = 8 / poses.len() as u32;
        Self { lead_in: Vec::new(), poses, cycles, truth: Truth::Oracle, size: [16, 16], grid: [2, 2] }
    }

    pub fn against(self, radiance: impl Fn(&Ray) -> DVec3 + 'static) -> Self {
        Self { truth: Truth::Formula(Box::new(radiance)), ..self }
    }

    /// Against the illuminance at each point of the stage's floor.
    pub fn against_floor(self, illuminance: impl Fn(DVec3) -> DVec3 + 'static) -> Self {
        self.against(move |ray| illuminance(ray.on_floor()) * FLOOR_COLOR.as_dvec3() / std::f64::consts::PI)
    }

    pub fn against_power(self) -> Self {
        Self { truth: Truth::Power, ..self }
    }

    pub fn settings(&self, mode: Mode, preset: Preset) -> Settings {
        Settings::new(mode, preset, self.size)
    }

    /// Checks the default preset in both modes, and `paper`. A scene with few lights is checked again with many.
    #[track_caller]
    pub fn assert_unbiased(mut self) {
        let defaults = [Mode::Still, Mode::Realtime].map(|mode| self.settings(mode, Preset::Default));
        let paper = self.settings(Mode::Realtime, Preset::Paper);
        let has_few = renderer_on(gpu(), self.measured(), paper.clone()).scene().light_count() <= FEW_LIGHTS;
        self.assert_unbiased_with(defaults.into_iter().chain([paper]));
        if has_few && self.measured().environment.is_none() {
            self.lead_in.iter_mut().chain(&mut self.poses).for_each(add_idle_lamps);
            self.assert_default_is_unbiased();
        }
    }

    /// Checks the default preset in both modes.
    #[track_caller]
    pub fn assert_default_is_unbiased(&self) {
        self.assert_unbiased_with([Mode::Still, Mode::Realtime].map(|mode| self.settings(mode, Preset::Default)));
    }

    #[track_caller]
    pub fn assert_unbiased_with(&self, settings: impl IntoIterator<Item = Settings>) {
        let mut failures = String::new();
        for settings in settings {
            let (verdict, table) = match self.judge(gpu(), &settings) {
                Verdict::Unbiased => continue,
                Verdict::Biased(table) => ("biased", table),
                Verdict::TooNoisy(table) => ("too noisy to show a small bias", table),
            };
            let lamps = self.measured().lights.len();
            failures += &format!("\n{verdict}: {:?}, {lamps} lamps, {:?}, {table}", settings.mode, settings.sampling);
        }
        assert!(failures.is_empty(), "{failures}");
    }

    /// When to stop depends on the variance alone. The means are judged once, at the end.
    pub fn judge(&self, gpu: &Gpu, settings: &Settings) -> Verdict {
        let mut subject = Runs::new(gpu, self, settings.clone());
        let exact = self.exact_means(settings.mode);
        let fresh = Self { size: self.size, grid: self.grid, cycles: 2, ..Self::of(self.measured().clone()) };
        let power = with(fresh.settings(settings.mode, Preset::Power), |settings| {
            settings.sampling.reservoirs = 16;
            settings.seed = 1 << 31;
        });
        let mut reference = exact.is_none().then(|| Runs::new(super::gpu(), &fresh, power));
        let mut runs = FEWEST_RUNS;
        loop {
            let truth = reference.as_mut().map(|reference| reference.extend_to(runs));
            let comparison = compare(
                &regions(self.size, self.grid),
                &subject.extend_to(runs),
                truth.as_ref().or(exact.as_ref()).unwrap(),
                runs,
            );
            let has_power = comparison.excess_noise <= 1.0;
            if has_power || runs == MOST_RUNS {
                let test = std::thread::current();
                println!("{}: {runs} runs, {:?}", test.name().unwrap_or_default(), settings.mode);
                return match (comparison.biased, has_power) {
                    (true, _) => Verdict::Biased(comparison.table),
                    (false, true) => Verdict::Unbiased,
                    (false, false) => Verdict::TooNoisy(comparison.table),
                };
            }
            runs = (runs + runs / 4).min(MOST_RUNS);
        }
    }

    fn measured(&self) -> &Scene {
        self.poses.last().unwrap()
    }

    fn exact_means(&self, mode: Mode) -> Option<Vec<Estimate>> {
        let oracle = matches!(self.truth, Truth::Oracle).then(|| Oracle::new(self.measured()));
        let radiance: &dyn Fn(&Ray) -> DVec3 = match &self.truth {
            Truth::Oracle => &|ray| oracle.as_ref().unwrap().radiance(ray),
            Truth::Formula(formula) => formula,
            Truth::Power => return None,
        };
        let (camera, mut random) = (camera_of(self.measured()), scatter(1));
        let pixel = |index: u32| {
            let corner = UVec2::new(index % self.size[0], index / self.size[0]).as_dvec2();
            let (count, shift) = match mode {
                Mode::Still => (144, DVec2::new(random().into(), random().into())),
                Mode::Realtime => (1, DVec2::splat(0.5)),
            };
            let samples = lattice(count, shift).map(|at| radiance(&Ray::through(&camera, self.size, corner + at)));
            samples.sum::<DVec3>() / f64::from(count)
        };
        let means =
            region_means(&Vec::from_iter((0..self.size[0] * self.size[1]).map(pixel)), &regions(self.size, self.grid));
        Some(means.into_iter().map(Estimate::exact).collect())
    }
}

/// Lamps that count as lights and give the stage none: they shine away from it, and reach nowhere.
fn add_idle_lamps(scene: &mut Scene) {
    for index in 0..FEW_LIGHTS {
        let position = Vec3::new(index as f32, 20.0, 0.0);
        let lamp = Light::new(LightShape::Sphere { radius: 0.0 }, position, position - DOWN, 0.1);
        scene.lights.add(Light {
            cone: Some(Cone { inner_radians: 0.0, outer_radians: 1.0 }),
            range: Some(0.1),
            ..lamp
        });
    }
}

/// The region means of each run so far.
struct Runs<'a> {
    trial: &'a Trial,
    settings: Settings,
    renderer: Renderer,
    means: Vec<Vec<DVec3>>,
}

impl<'a> Runs<'a> {
    fn new(gpu: &Gpu, trial: &'a Trial, mut settings: Settings) -> Self {
        // Measuring it would cost more than the frame.
        settings.exposure = Some(0.0);
        let renderer = renderer_on(gpu, trial.lead_in.first().unwrap_or(&trial.poses[0]), settings.clone());
        Self { trial, settings, renderer, means: Vec::new() }
    }

    fn extend_to(&mut self, runs: usize) -> Vec<Estimate> {
        while self.means.len() < runs {
            self.settings.seed += 1;
            self.renderer.set_settings(self.settings.clone()).unwrap();
            self.renderer.reset();
            let means = self.run();
            self.means.push(means);
        }
        Estimate::across(&self.means)
    }

    fn run(&mut self) -> Vec<DVec3> {
        let trial = self.trial;
        let (measured, others) = trial.poses.split_last().unwrap();
        // At rest, a frame is so like the one before it that reading both would not pay.
        let (pictures, frames) = match (others.is_empty(), self.settings.mode) {
            (true, Mode::Still) => (1, trial.cycles),
            (true, Mode::Realtime) if trial.cycles > 1 => (trial.cycles / 2, 2),
            _ => (trial.cycles, 1),
        };
        self.play(&trial.lead_in);
        let mut pixels = vec![DVec3::ZERO; (trial.size[0] * trial.size[1]) as usize];
        for _ in 0..pictures {
            self.play(others);
            self.pose(measured);
            for (mean, &[r, g, b, _]) in pixels.iter_mut().zip(&self.renderer.render(frames).unwrap().linear) {
                *mean += Vec3::new(r, g, b).as_dvec3() / f64::from(pictures);
            }
        }
        region_means(&pixels, &regions(trial.size, trial.grid))
    }

    fn play(&mut self, scenes: &[Scene]) {
        for scene in scenes {
            self.pose(scene);
            self.renderer.frame().unwrap();
        }
    }

    fn pose(&mut self, scene: &Scene) {
        self.renderer.update(scene).unwrap();
        self.renderer.camera = camera_of(scene);
    }
}
