//! The engine's rules, with no window and no thread.

use super::*;
use crate::{
    Staged,
    clock::Clock,
    controls::Controls,
    messages::{Frame, Viewpoint},
};
use restir::{
    Camera, Instance, Light, Material, Mesh, Mode, Preset, Scene, Settings,
    glam::{Affine3A, Vec3},
};

struct Bench {
    engine: Engine,
    news: Receiver<News>,
    request: Request,
}

impl Bench {
    fn new() -> Self {
        let mut scene = Scene::default();
        let material = scene.materials.add(Material::matte(Vec3::ONE));
        let corners = vec![Vec3::new(-9.0, -9.0, 0.0), Vec3::new(9.0, -9.0, 0.0), Vec3::new(0.0, 9.0, 0.0)];
        let mesh = scene.meshes.add(Mesh::new(corners, vec![[0, 1, 2]], material));
        scene.instances.add(Instance::new(mesh, Affine3A::IDENTITY));
        scene.lights.add(Light::point(Vec3::Z, Vec3::ONE, 1.0));
        scene.render_defaults.frames = Some(3);
        let camera = Camera::look_at(3.0 * Vec3::Z, Vec3::ZERO, 0.5);
        let settings = Settings::new(Mode::Still, Preset::Power, [8, 8]);
        let stage = Arc::new(Stage::new(
            None,
            Staged {
                scene,
                settings,
                moving: Preset::Power.sampling(Mode::Realtime),
                preset: Preset::Power,
                scene_flags: Vec::new(),
                camera: camera.clone(),
                camera_id: None,
            },
        ));

        let (sender, news) = mpsc::channel();
        let hardware = Hardware { adapter: None, rays: Rays::Auto, refresh: Duration::from_millis(20) };
        let mut engine = Engine::new(hardware, Arc::new(move |news| drop(sender.send(news)))).unwrap();
        assert!(engine.open(stage.clone()));
        let request = Request {
            viewpoint: Viewpoint::Free(camera),
            clock: Clock::paused(0.0),
            edits: Default::default(),
            controls: Controls::new(&stage.staged),
            size: [8, 8],
            steering: false,
            wants_centre: false,
            stage,
        };
        Self { engine, news, request }
    }

    /// Sends the request, and runs until the engine would sleep.
    fn finish(&mut self) -> (Vec<Frame>, Vec<Trouble>) {
        self.engine.obey(Order::Show(Arc::new(self.request.clone())));
        while let Some(wait) = self.engine.wait() {
            std::thread::sleep(wait);
            self.engine.step();
        }
        let (mut frames, mut troubles) = (Vec::new(), Vec::new());
        for news in self.news.try_iter() {
            match news {
                News::Frame(frame) => frames.push(*frame),
                News::Trouble(trouble, _) => troubles.push(trouble),
                _ => {}
            }
        }
        (frames, troubles)
    }

    fn finished_brightness(&mut self) -> u8 {
        let (frames, troubles) = self.finish();
        assert_eq!(troubles, []);
        let last = frames.last().unwrap();
        assert_eq!(last.rest.unwrap().0, 3);
        last.pictures[0][(4, 4)].g()
    }
}

#[test]
fn it_moves_in_real_time_then_accumulates_and_sleeps_when_finished_or_hidden() {
    let mut bench = Bench::new();
    let (frames, _) = bench.finish();
    assert!(frames[0].rest.is_none() && frames.last().unwrap().is_finished());

    bench.request.controls.common.exposure = Some(-9.0);
    let (exposed, _) = bench.finish();
    assert_eq!(exposed.iter().map(|frame| frame.rest).collect::<Vec<_>>(), [frames.last().unwrap().rest]);
    assert!(exposed[0].pictures[0][(4, 4)].g() < frames.last().unwrap().pictures[0][(4, 4)].g() / 2);

    bench.engine.obey(Order::Visible(false));
    bench.request.size = [9, 9];
    assert!(bench.finish().0.is_empty());
    bench.engine.obey(Order::Visible(true));
    assert_eq!(bench.finish().0.last().unwrap().pictures[0].resolution(), [9, 9]);
}

#[test]
fn a_lost_device_is_replaced() {
    let mut bench = Bench::new();
    let before = bench.finished_brightness();
    bench.engine.device.gpu.device().destroy();
    bench.request.controls.common.seed = 1;
    assert!(before > 50 && bench.finished_brightness().abs_diff(before) <= 2);
}

#[test]
fn broken_shaders_leave_the_last_good_ones_and_mended_ones_are_used() {
    let mut bench = Bench::new();
    let before = bench.finished_brightness();
    let mut shaders = Shaders::default();
    shaders.modules.insert("passes/present", "fn".into());
    bench.engine.obey(Order::Shaders(shaders.clone()));
    assert_eq!(bench.finish().1, [Trouble::Shaders]);
    bench.request.controls.common.seed = 1;
    assert!(bench.finished_brightness().abs_diff(before) <= 2);

    let text = &Shaders::default().modules["passes/present"];
    shaders.modules.insert("passes/present", text.replace("exp2(exposure)", "0.0").into());
    bench.engine.obey(Order::Shaders(shaders));
    assert!(bench.finished_brightness() < before / 2);
}
