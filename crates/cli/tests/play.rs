//! The real window, on an X server of its own, driven by xdotool. Every wait is for a condition.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a failure ever waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const SMALL: &str = "--size 320x200 --distance 200 --lod-pixels 8 --off shadows --threads 1";

/// A process that does not outlive its test.
struct Process(Child);

impl Process {
    fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn farfield(folder: &Path, arguments: &str) -> Command {
    // The game would go on ignoring hangups if the tests run under `nohup`.
    let mut command = Command::new("env");
    command.args(["--default-signal=HUP", env!("CARGO_BIN_EXE_farfield")]);
    command.args(arguments.split(' ')).arg("--json").current_dir(folder);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// The blocks of a region of the save, and the box around them, unless there is no save yet.
fn inspect(folder: &Path, region: &str) -> Option<Value> {
    let output =
        farfield(folder, &format!("inspect a.farfield --region {region}")).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).ok()?;
    Some(json!([report["voxels"], report["min"], report["size"]]))
}

/// A new X server, and its `DISPLAY`.
fn x_server() -> (Process, String) {
    let mut server = Command::new("Xvfb");
    server.args("-displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split(' '));
    let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut server = Process(server.expect("Xvfb, from the package xvfb"));
    let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
    let display = format!(":{}", number.expect("Xvfb starts").unwrap());

    (server, display)
}

struct Desk {
    game: Process,
    server: Process,
    display: String,
    window: String,
    folder: tempfile::TempDir,
}

impl Desk {
    fn new(folder: tempfile::TempDir, arguments: &str) -> Self {
        Self::with_environment(folder, arguments, &[])
    }

    fn with_environment(
        folder: tempfile::TempDir,
        arguments: &str,
        variables: &[(&str, &str)],
    ) -> Self {
        let (server, display) = x_server();
        let mut game = farfield(folder.path(), &format!("play {arguments} {SMALL} --validate"));
        let file = |name| std::fs::File::create(folder.path().join(name)).unwrap();
        game.envs(variables.iter().copied());
        game.env("DISPLAY", &display).stdout(file("stdout")).stderr(file("stderr"));
        let game = Process(game.spawn().unwrap());
        let mut desk = Self { game, server, display, window: String::new(), folder };
        desk.window = desk.until("a first frame", |desk| {
            Some(desk.xdotool("search --name ^farfield.*fps")).filter(|id| !id.is_empty())
        });
        desk.xdotool("windowfocus --sync WINDOW");
        desk
    }

    fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        command
            .args(arguments.replace("WINDOW", &self.window).split(' '))
            .env("DISPLAY", &self.display);
        let output = command.output().expect("xdotool, from the package xdotool");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn until<T>(&mut self, what: &str, mut poll: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let has_ended = self.game.0.try_wait().unwrap().is_some();
            if let Some(found) = poll(self) {
                return found;
            }
            let title = self.xdotool("getwindowname WINDOW");
            assert!(
                !has_ended && start.elapsed() < PATIENCE,
                "no {what}: {title}\n{}",
                self.read("stderr")
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// The title has the block of the player's feet and the size of the last frame.
    fn until_title(&mut self, part: &str) {
        self.until(part, |desk| desk.xdotool("getwindowname WINDOW").contains(part).then_some(()));
    }

    fn until_saved(&mut self, region: &str, wanted: Value) {
        let is_saved =
            |desk: &mut Self| inspect(desk.folder.path(), region).filter(|found| *found == wanted);
        self.until(&format!("{wanted} in the save"), is_saved);
    }

    /// Takes a screenshot with F2. Its file also proves that every earlier key has arrived.
    fn screenshot(&mut self, number: u32) -> ([u32; 2], Vec<u8>) {
        self.xdotool("key F2");
        let path = self.folder.path().join(format!("farfield-{number:04}.png"));
        let file = self.until("screenshot", |_| std::fs::File::open(&path).ok());
        let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut pixels).unwrap();
        ([frame.width, frame.height], pixels)
    }

    /// The standard error of a game that must end with `code`, and without a panic or a message
    /// from the validation layer.
    fn until_exit(&mut self, code: i32) -> String {
        let status = self.until("exit", |desk| desk.game.0.try_wait().unwrap());
        let errors = self.read("stderr");
        let is_clean = !errors.contains("validation") && !errors.contains("panicked");
        assert!(status.code() == Some(code) && is_clean, "{status}: {errors}");
        errors
    }

    fn quit(mut self) -> (Value, tempfile::TempDir) {
        self.xdotool("windowfocus --sync WINDOW key ctrl+q");
        self.until_exit(0);
        (serde_json::from_str(&self.read("stdout")).unwrap(), self.folder)
    }
}

#[test]
fn a_player_walks_digs_builds_resizes_and_quits_and_the_save_has_exactly_those_edits() {
    const BELOW: &str = "-40,-8,-40,40,0,40";
    const ABOVE: &str = "-40,0,-40,40,40,40";
    let ground = |missing: i64| json!([80 * 8 * 80 - missing, [-40, -8, -40], [80, 8, 80]]);
    // The eye looks north, and down at the ground four blocks ahead.
    let view = "flat --save a.farfield --camera 0.5,1.62,0.5 --look-at 0.5,0,-3.5";
    let mut desk = Desk::new(tempfile::tempdir().unwrap(), view);

    // The first click only grabs the mouse. Two blocks then make a wall to walk up to.
    desk.xdotool("mousemove --window WINDOW 160 100 click 1");
    desk.xdotool("click 3 key 7 click 3");
    desk.until_saved(ABOVE, json!([2, [0, 0, -4], [1, 1, 2]]));
    assert_eq!(inspect(desk.folder.path(), BELOW), Some(ground(0)));
    desk.xdotool("keydown w");
    desk.until_title(" 0,0,-2 ");
    desk.screenshot(1);
    desk.xdotool("keyup w");

    // Straight down: nothing can be built inside the player, who falls into what is dug.
    desk.xdotool("mousemove_relative 0 250 mousemove_relative 0 251 click 3 click 1");
    desk.until_title(" 0,-1,-2 ");
    desk.until_saved(BELOW, ground(1));

    let rival = farfield(desk.folder.path(), "play a.farfield")
        .env("DISPLAY", &desk.display)
        .output()
        .unwrap();
    assert_eq!(rival.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&rival.stderr).contains("another program is writing"));

    desk.xdotool("windowsize WINDOW 401 263");
    desk.until_title("401x263");
    assert_eq!(desk.screenshot(2).0, [401, 263]);
    // The last edit is left to the save on exit.
    desk.xdotool("click 1 key ctrl+q");
    let (report, folder) = desk.quit();
    assert_eq!((&report["edits"], &report["position"][0]), (&json!(4), &json!(0.5)));
    assert_eq!(inspect(folder.path(), ABOVE), Some(json!([2, [0, 0, -4], [1, 1, 2]])));
    assert_eq!(inspect(folder.path(), BELOW), Some(ground(2)));
    assert_eq!(inspect(folder.path(), "0,-3,-2,1,0,-1"), Some(json!([1, [0, -3, -2], [1, 1, 1]])));

    let mut desk = Desk::new(folder, "a.farfield");
    desk.until_title(" 0,-2,-2 ");
    let (resumed, _) = desk.quit();
    assert_eq!((&resumed["edits"], &resumed["position"][2]), (&json!(0), &report["position"][2]));
}

/// Builds two blocks, calls `end`, and checks that the save has both. The second comes too soon
/// after the first for an autosave.
fn build_and(end: impl FnOnce(&mut Desk)) {
    let view = "flat --save a.farfield --view albedo --camera 0.5,1.62,0.5 --look-at 0.5,0,-3.5";
    let mut desk = Desk::new(tempfile::tempdir().unwrap(), view);
    desk.xdotool("mousemove --window WINDOW 160 100 click 1");
    desk.screenshot(1);
    desk.xdotool("click 3 click 3");
    desk.screenshot(2);
    end(&mut desk);
    let built = inspect(desk.folder.path(), "-40,0,-40,40,40,40");
    assert_eq!(built, Some(json!([2, [0, 0, -4], [1, 1, 2]])));
}

#[test]
fn a_lost_device_ends_the_game_with_a_clear_error_and_the_edits_saved() {
    build_and(|desk| {
        std::fs::write(desk.folder.path().join("fault-lose-device"), "").unwrap();
        let errors = desk.until_exit(1);
        assert!(errors.contains("error: the GPU was lost"), "{errors}");
        assert!(errors.contains("the edits are saved in a.farfield"), "{errors}");
    });
}

#[test]
fn an_allocation_that_a_frame_needs_ends_the_game_with_a_clear_error_and_the_edits_saved() {
    build_and(|desk| {
        std::fs::write(desk.folder.path().join("fault-refuse-memory"), "").unwrap();
        // A screenshot needs memory for its pixels.
        desk.until("exit", |desk| {
            desk.xdotool("key F2");
            desk.game.0.try_wait().unwrap()
        });
        let errors = desk.until_exit(1);
        assert!(errors.contains("error: out of memory for"), "{errors}");
        assert!(errors.contains("the edits are saved in a.farfield"), "{errors}");
    });
}

#[test]
fn ctrl_c_sigterm_and_a_hangup_save_and_quit() {
    for signal in ["INT", "TERM", "HUP"] {
        build_and(|desk| {
            desk.game.signal(signal);
            desk.until_exit(0);
            assert_eq!(serde_json::from_str::<Value>(&desk.read("stdout")).unwrap()["edits"], 2);
        });
    }
}

#[test]
fn a_lost_display_ends_the_game_with_the_edits_saved() {
    build_and(|desk| {
        desk.server.0.kill().unwrap();
        let errors = desk.until_exit(1);
        assert!(errors.contains("the edits are saved in a.farfield"), "{errors}");
    });
}

#[test]
fn a_save_that_is_moved_away_during_the_game_is_written_anew() {
    build_and(|desk| {
        let [old, new] = ["a.farfield", "b.farfield"].map(|name| desk.folder.path().join(name));
        std::fs::rename(old, new).unwrap();
        desk.xdotool("key ctrl+q");
        let errors = desk.until_exit(0);
        assert!(errors.contains("a.farfield was moved, deleted or replaced"), "{errors}");
    });
}

#[test]
fn hiding_tiny_sizes_rapid_resizes_and_lost_focus_are_survived() {
    let mut desk = Desk::new(
        tempfile::tempdir().unwrap(),
        "flat --view albedo --present-mode immediate --camera 0.5,5,0.5 --look-at 0.5,5,-9",
    );
    desk.until_title(" 0,0,0 ");
    desk.xdotool("key F3");
    for round in 0..3 {
        let sizes =
            (0..20).map(|n| format!("windowsize WINDOW {} {}", 1 + n * 37 % 500, 1 + n * 91 % 400));
        desk.xdotool(&sizes.collect::<Vec<_>>().join(" "));
        desk.xdotool("windowsize WINDOW 1 1");
        desk.until_title(" 1x1 ");
        desk.xdotool("windowunmap --sync WINDOW");
        desk.xdotool(&format!("windowsize WINDOW 30{round} 200 windowmap --sync WINDOW"));
        desk.until_title(&format!("30{round}x200"));
    }
    // A key whose release goes elsewhere must not stay down. Each motion turns the view once.
    desk.xdotool("windowfocus --sync WINDOW key F3");
    desk.screenshot(1);
    desk.xdotool("mousemove --window WINDOW 150 100 click 1");
    desk.screenshot(2);
    desk.xdotool("mousemove_relative 50 0 mousemove_relative 50 0 keydown w");
    desk.screenshot(3);
    desk.xdotool("windowunmap --sync WINDOW keyup w windowmap --sync WINDOW");
    desk.xdotool("windowfocus --sync WINDOW mousemove_relative 30 0");
    let mut pictures = (4..30).map(|number| desk.screenshot(number));
    let mut last = pictures.next();
    assert!(pictures.any(|now| last.replace(now) == last), "the player walks on");
    let (report, _) = desk.quit();
    assert!((report["forward"][0].as_f64().unwrap() - 0.25_f64.sin()).abs() < 1e-6, "{report}");
}

#[test]
fn the_panel_takes_a_place_to_go_to() {
    let mut desk = Desk::new(tempfile::tempdir().unwrap(), "flat --view albedo");
    desk.xdotool("windowsize WINDOW 800 450");
    desk.until_title("800x450");
    desk.xdotool("key F3");
    // A click that comes before the panel is laid out grabs the mouse instead.
    desk.until("the field's focus", |desk| {
        desk.xdotool("key Escape sleep 1 mousemove --window WINDOW 700 241 click 1 sleep 1");
        for keys in ["key ctrl+a", "type 7,300,-9", "key Return", "sleep 1"] {
            desk.xdotool(keys);
        }
        desk.xdotool("getwindowname WINDOW").contains(" 7,300,-9 ").then_some(())
    });
    assert_eq!(desk.quit().0["position"], json!([7.0, 300.0, -9.0]));
}

#[test]
fn without_a_display_the_error_points_to_render_and_bench() {
    let folder = tempfile::tempdir().unwrap();
    let output = farfield(folder.path(), "play flat --save a.farfield").output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(error.contains("farfield render") && error.contains("farfield bench"), "{error}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// RADV can pose as a discrete GPU, which has no way to present to Xvfb.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_better_gpu_that_cannot_present_is_passed_over() {
    let drivers =
        ["radeon", "lvp"].map(|it| format!("/usr/share/vulkan/icd.d/{it}_icd.x86_64.json"));
    let variables = [("VK_DRIVER_FILES", &*drivers.join(":")), ("RADV_FORCE_FAMILY", "navi21")];
    let desk =
        Desk::with_environment(tempfile::tempdir().unwrap(), "flat --view albedo", &variables);
    let mut named = farfield(desk.folder.path(), "play flat --gpu radv");
    let errors = named.envs(variables).env("DISPLAY", &desk.display).output().unwrap().stderr;
    let errors = String::from_utf8_lossy(&errors);
    assert!(errors.contains("lacks a way to show pictures on this display"), "{errors}");
    assert!(desk.quit().0["frames"].as_u64() > Some(0));
}

/// X11 has no zero-sized windows, so this passes a zero size straight to the swapchain, as happens
/// on Windows.
#[test]
fn a_swapchain_survives_zero_sizes() {
    use farfield_gpu::*;
    use winit::platform::x11::EventLoopBuilderExtX11;

    const INSIDE: &str = "FARFIELD_TEST_HAS_DISPLAY";
    if std::env::var_os(INSIDE).is_none() {
        // The display comes from the environment, so the test runs again in a process of its own.
        let (_server, display) = x_server();
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.arg("a_swapchain_survives").env(INSIDE, "1").env("DISPLAY", display);
        let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let events = winit::event_loop::EventLoop::builder().with_x11().with_any_thread(true).build();
    let events = events.unwrap();
    #[expect(deprecated, reason = "the test has no use for a running event loop")]
    let window = std::sync::Arc::new(events.create_window(Default::default()).unwrap());
    let mut options = GpuOptions::default();
    options.validate = true;
    let gpu = Gpu::for_window(&options, &window).unwrap();
    let mut swapchain = Swapchain::new(&gpu, &window, PresentMode::Fifo).unwrap();
    let spec = ImageSpec::target("picture", vk::Format::R8G8B8A8_UNORM, [8, 8]);
    let (picture, mut frames) = (Image::new(&gpu, spec).unwrap(), Frames::new(&gpu).unwrap());
    let whole = window.inner_size().into();
    for size in [[0, 0], whole, whole, [0, 9], [0, 0], whole, [9, 0], whole] {
        swapchain.fit(size).unwrap();
        assert_eq!(swapchain.size(), (size == whole).then_some(whole));
        assert_eq!(swapchain.acquire().unwrap(), size == whole);
        if size != whole {
            continue;
        }
        let mut recorder = frames.begin().unwrap();
        recorder.draw(c"clear", &[picture.attached(Load::Clear(0.5))], &[], |_| {});
        swapchain.record(&mut recorder, &picture).unwrap();
        recorder.submit().unwrap();
        assert!(swapchain.present().unwrap());
    }
    // A game may end between an acquire and its frame.
    assert!(swapchain.acquire().unwrap());
    drop((swapchain, frames));
    gpu.check_validation().unwrap();
}

#[test]
fn a_recorded_flight_is_a_scenario_that_bench_runs() {
    let view = "flat --seed 3 --record flight.toml --camera 0.5,1.62,0.5 --look-at 0.5,0,-3.5";
    let mut desk = Desk::new(tempfile::tempdir().unwrap(), view);
    desk.xdotool("keydown w");
    desk.until("a walk", |desk| {
        (!desk.xdotool("getwindowname WINDOW").contains(" 0,0,0 ")).then_some(())
    });
    desk.xdotool("keyup w");
    let (report, folder) = desk.quit();
    let released = include_str!("fixtures/fdd6234/json/play.json");
    for (key, value) in serde_json::from_str::<serde_json::Map<_, _>>(released).unwrap() {
        assert_eq!(std::mem::discriminant(&report[&key]), std::mem::discriminant(&value), "{key}");
    }
    let text = std::fs::read_to_string(folder.path().join("flight.toml")).unwrap();
    assert!(text.contains("{ frame = 0, camera = [0.500, 1.620, 0.500]"), "{text}");
    assert!(!text.lines().rev().nth(1).unwrap().contains("1.620, 0.500]"), "{text}");

    let bench = farfield(folder.path(), "bench flight.toml --frames 2 -o out").output().unwrap();
    let results: Value = serde_json::from_slice(&bench.stdout).unwrap();
    let (run, options) = (&results["runs"][0], &results["runs"][0]["options"]);
    let found = json!([run["status"], options["world"], options["seed"], options["size"]]);
    assert_eq!(found, json!(["ok", "flat", 3, "320x200"]));
}

#[test]
fn a_recording_moves_with_the_save_beside_it_and_replays_without_a_warning() {
    let view = "flat --seed 3 --save a.farfield --record flight.toml --view albedo";
    let (old, new) =
        (Desk::new(tempfile::tempdir().unwrap(), view).quit().1, tempfile::tempdir().unwrap());
    std::fs::rename(old.path(), new.path().join("moved")).unwrap();
    let bench = farfield(new.path(), "bench moved/flight.toml --frames 1 -o out").output().unwrap();
    let run = &serde_json::from_slice::<Value>(&bench.stdout).unwrap()["runs"][0];
    assert_eq!(json!([run["status"], run["warnings"]]), json!(["ok", []]));
}

#[test]
fn a_changed_shader_is_reloaded_and_a_broken_one_leaves_the_old() {
    let folder = tempfile::tempdir().unwrap();
    let glsl = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders/glsl");
    assert!(Command::new("cp").arg("-R").arg(glsl).arg(folder.path()).status().unwrap().success());
    let file = folder.path().join("glsl/lighting/diagnostic.frag");
    let original = std::fs::read_to_string(&file).unwrap();
    let mut desk = Desk::new(folder, "flat --view albedo --shaders glsl");
    let is_red = |(_, pixels): (_, Vec<u8>)| pixels.chunks(3).all(|pixel| pixel == [255, 0, 0]);
    let mut numbers = 1..;
    assert!(!is_red(desk.screenshot(numbers.next().unwrap())));

    let red = original.replace("vec4(diagnostic(", "vec4(vec3(1, 0, 0) + 0.0 * diagnostic(");
    std::fs::write(&file, red).unwrap();
    desk.until("red", |desk| is_red(desk.screenshot(numbers.next()?)).then_some(()));
    std::fs::write(&file, format!("{original}nonsense;")).unwrap();
    let complaint = "diagnostic.frag does not compile";
    desk.until("a complaint", |desk| desk.read("stderr").contains(complaint).then_some(()));
    assert!(is_red(desk.screenshot(numbers.next().unwrap())));

    // The game ends while the compiler is at work.
    std::fs::write(&file, original).unwrap();
    std::thread::sleep(Duration::from_millis(250));
    desk.quit();
}

#[test]
fn an_edit_of_a_tiled_world_is_saved_and_changes_one_copy() {
    let world = "flat --region 0,-4,0,16,0,16 --tile --save a.farfield";
    let view = format!("{world} --view albedo --camera 1000.5,1.62,0.5 --look-at 1000.5,0,-3.5");
    let mut desk = Desk::new(tempfile::tempdir().unwrap(), &view);
    desk.xdotool("mousemove --window WINDOW 160 100 click 1");
    desk.xdotool("click 3");
    desk.until_saved("900,0,-99,1100,9,99", json!([1, [1000, 0, -4], [1, 1, 1]]));
    let folder = desk.quit().1;
    assert_eq!(
        inspect(folder.path(), "-99,-9,500,-89,9,510"),
        Some(json!([400, [-99, -4, 500], [10, 4, 10]]))
    );
}

#[test]
fn an_edit_of_an_elevation_model_is_saved_and_needs_the_same_heights() {
    let folder = tempfile::tempdir().unwrap();
    let tile = folder.path().join("alps/N46E007.hgt");
    std::fs::create_dir(tile.parent().unwrap()).unwrap();
    std::fs::write(&tile, [0, 50].repeat(9)).unwrap();
    let world = "alps --cell-size 8 --sea-level -3 --save a.farfield";
    let view = format!("{world} --view albedo --camera 9.5,51.62,9.5 --look-at 9.5,50,5.5");
    let mut desk = Desk::new(folder, &view);
    desk.xdotool("mousemove --window WINDOW 160 100 click 1");
    desk.xdotool("click 3");
    desk.until_saved("0,50,0,24,60,24", json!([1, [9, 50, 5], [1, 1, 1]]));
    let folder = desk.quit().1;
    assert_eq!(
        inspect(folder.path(), "0,49,0,99,50,99"),
        Some(json!([576, [0, 49, 0], [24, 1, 24]]))
    );
    std::fs::write(&tile, [0, 51].repeat(9)).unwrap();
    assert_eq!(inspect(folder.path(), "0,49,0,99,50,99"), None);
}

/// Starts a game on its own Wayland compositor. Its standard error logs every Wayland request.
fn on_weston(arguments: &str) -> Desk {
    let folder = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    weston
        .args("--backend=headless-backend.so --use-pixman --socket=display --no-config".split(' '));
    let weston = weston.env("XDG_RUNTIME_DIR", folder.path()).stderr(Stdio::null()).spawn();
    let server = Process(weston.expect("weston, from the package weston"));
    let start = Instant::now();
    let socket = loop {
        match std::os::unix::net::UnixStream::connect(folder.path().join("display")) {
            Ok(socket) => break std::os::fd::OwnedFd::from(socket),
            Err(why) => assert!(start.elapsed() < PATIENCE, "{why}"),
        }
        std::thread::sleep(Duration::from_millis(20));
    };
    let mut game = farfield(folder.path(), &format!("play flat {arguments} --view albedo {SMALL}"));
    let file = |name| std::fs::File::create(folder.path().join(name)).unwrap();
    game.env("WAYLAND_SOCKET", "0").env("WAYLAND_DEBUG", "client").stdin(socket);
    let game = Process(game.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap());
    Desk { game, server, display: String::new(), window: String::new(), folder }
}

/// Waits until a game on Wayland has made `request` another dozen times.
fn until_a_dozen_more(desk: &mut Desk, request: &str, what: &str) {
    let count = |desk: &Desk| desk.read("stderr").matches(request).count();
    let before = count(desk);
    desk.until(what, |desk| (count(desk) > before + 12).then_some(()));
}

#[test]
fn on_wayland_the_window_goes_on_presenting_after_an_acquire_or_a_present_fails() {
    let mut desk = on_weston("--validate");
    until_a_dozen_more(&mut desk, ".frame(", "first frames");
    for fault in ["acquire-timeout", "acquire-out-of-date", "present-out-of-date"] {
        let file = desk.folder.path().join(format!("fault-{fault}"));
        std::fs::write(&file, "").unwrap();
        desk.until(fault, |_| (!file.exists()).then_some(()));
        until_a_dozen_more(&mut desk, ".attach(", &format!("frames after the {fault}"));
    }
    desk.game.signal("TERM");
    desk.until_exit(0);
}

#[test]
fn on_wayland_mailbox_frames_do_not_wait_for_the_compositor_to_ask() {
    let mut desk = on_weston("--present-mode mailbox");
    until_a_dozen_more(&mut desk, ".attach(", "first frames");
    until_a_dozen_more(&mut desk, ".attach(", "more frames");
    assert_eq!(desk.read("stderr").matches(".frame(").count(), 0);
}

#[test]
fn on_a_wayland_socket_the_game_draws_and_still_quits_when_the_compositor_stops_asking_for_frames()
{
    let mut desk = on_weston("--save a.farfield");
    until_a_dozen_more(&mut desk, ".frame(", "some frames");
    desk.server.signal("STOP");
    std::thread::sleep(Duration::from_millis(500));
    let before = desk.read("stderr").len();
    desk.game.signal("TERM");
    // Closing the window needs the compositor's answer, but leaving the loop must not.
    desk.until("the window to be taken down", |desk| {
        desk.read("stderr")[before..].contains(".destroy()").then_some(())
    });
    desk.server.signal("CONT");
    desk.until_exit(0);
    assert!(
        serde_json::from_str::<Value>(&desk.read("stdout")).unwrap()["frames"].as_u64() > Some(2)
    );
    assert!(inspect(desk.folder.path(), "0,-1,0,1,0,1").is_some());
}
