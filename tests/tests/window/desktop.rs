//! A private X server with the viewer on it, driven by real input.

use image::RgbImage;
use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub const RESTIR: &str = env!("CARGO_BIN_EXE_restir-under-test");
/// The viewer's panels, in points.
pub const BAR_HEIGHT: u32 = 36;
pub const PANEL_WIDTH: u32 = 300;
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// It is ended when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // Asked nicely, the X server removes its socket.
        if let Ok(None) = self.0.try_wait() {
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            let _ = self.0.wait();
        }
    }
}

pub struct Desktop {
    viewer: Option<Process>,
    _server: Process,
    display: String,
    window: String,
    /// The viewer's working folder.
    pub folder: TempDir,
    pub scale: u32,
}

impl Desktop {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-fbdir"]);
        server.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(server.spawn().expect("these tests need Xvfb"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start");
        let display = format!(":{}", number.trim());
        Self { viewer: None, _server: server, display, window: String::new(), folder, scale: 1 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Replaces a file in one step, as editors do.
    pub fn save(&self, name: &str, text: &str) {
        fs::write(self.path("saving"), text).unwrap();
        fs::rename(self.path("saving"), self.path(name)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Starts `restir view`, and gives its window the keyboard.
    pub fn view(&mut self, arguments: &[&str]) {
        let mut viewer = self.command(RESTIR);
        viewer.arg("view").args(arguments).env("WINIT_X11_SCALE_FACTOR", self.scale.to_string());
        self.viewer = Some(Process(viewer.stderr(File::create(self.path("messages")).unwrap()).spawn().unwrap()));
        let search = |this: &Self| this.output("xdotool", &["search", "--onlyvisible", "--name", " - restir$"]);
        self.window = self.wait_for("the window", search);
        self.input("windowfocus --sync WINDOW mousemove 0 0");
    }

    fn output(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let output = self.command(program).args(arguments).output();
        let output = output.unwrap_or_else(|error| panic!("these tests need {program}: {error}"));
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Runs xdotool commands.
    pub fn input(&self, script: &str) {
        let script = script.replace("WINDOW", &self.window);
        self.output("xdotool", &script.split(' ').collect::<Vec<_>>()).expect("xdotool failed");
    }

    pub fn wait_for<T>(&mut self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            let ended = self.viewer.as_mut().and_then(|viewer| viewer.0.try_wait().unwrap());
            if ended.is_some() || start.elapsed() > PATIENCE {
                let messages = fs::read_to_string(self.path("messages")).unwrap();
                panic!("gave up waiting for {what}. Title: {:?}. Exit: {ended:?}. Messages:\n{messages}", self.title());
            }
            sleep(Duration::from_millis(40).max(start.elapsed() / 10));
        }
    }

    pub fn title(&self) -> String {
        self.output("xdotool", &["getwindowname", &self.window]).unwrap_or_default()
    }

    pub fn wait_for_title(&mut self, part: &str) -> String {
        self.wait_for(&format!("{part:?} in the title"), |this| Some(this.title()).filter(|title| title.contains(part)))
    }

    pub fn wait_until_finished(&mut self) -> String {
        self.wait_for_title(" frames in ")
    }

    /// Presses Ctrl+C until the command has `part` in it.
    pub fn copy_command(&mut self, part: &str) -> String {
        self.wait_for(&format!("{part:?} in the copied command"), |this| {
            this.input("key ctrl+c");
            this.output("xclip", &["-out", "-selection", "clipboard"]).filter(|command| command.contains(part))
        })
    }

    /// Presses Ctrl+S, and takes away the file that should appear.
    pub fn screenshot(&mut self, name: &str) -> RgbImage {
        self.input("key ctrl+s");
        let path = self.wait_for(name, |this| Some(this.path(name)).filter(|path| path.exists()));
        let picture = image::open(&path).unwrap().into_rgb8();
        fs::remove_file(path).unwrap();
        picture
    }

    /// A part of the screen, from the server's own memory: an XWD file of 32-bit BGR pixels.
    pub fn screen(&self, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> RgbImage {
        let file = File::open(self.path("Xvfb_screen0")).unwrap();
        let field = |index: u64| {
            let mut bytes = [0; 4];
            file.read_exact_at(&mut bytes, 4 * index).unwrap();
            u32::from_be_bytes(bytes)
        };
        let (header_bytes, row_bytes, palette_bytes) = (field(0), field(12), 12 * field(19));
        let mut rows = vec![0; (row_bytes * height) as usize];
        file.read_exact_at(&mut rows, (header_bytes + palette_bytes + top * row_bytes).into()).unwrap();
        RgbImage::from_fn(width, height, |x, y| {
            let pixel = &rows[(y * row_bytes + 4 * (left + x)) as usize..];
            image::Rgb([pixel[2], pixel[1], pixel[0]])
        })
    }

    /// What the window shows of the scene.
    pub fn picture(&self, size: [u32; 2]) -> RgbImage {
        self.screen([0, BAR_HEIGHT * self.scale], size)
    }

    pub fn quit(&mut self) {
        self.input("key ctrl+q");
        let mut viewer = self.viewer.take().unwrap();
        let status = self.wait_for("the viewer to quit", |_| viewer.0.try_wait().unwrap());
        assert_eq!(status.code(), Some(0), "{}", fs::read_to_string(self.path("messages")).unwrap());
    }
}
