//! Point clouds.

use std::io::Cursor;

use farfield_import::Up;
use fastrand::Rng;

use crate::common::{assert_refused, assert_warns, open_bytes, options};
use crate::{at, cells};

/// Four points with colours. The first two share a block at a resolution of 10.
const POINTS: [([f64; 3], [u16; 3]); 4] = [
    ([500.0, 20.0, 7.0], [0, 0, 0]),
    ([500.5, 20.25, 7.5], [255, 255, 255]),
    ([510.0, 23.5, 8.25], [10, 200, 30]),
    ([503.25, 21.25, 9.5], [1, 2, 3]),
];

fn las(is_compressed: bool, brightness: u16) -> Vec<u8> {
    let mut header = las::Builder::from((1, 2));
    header.point_format =
        las::point::Format { is_compressed, ..las::point::Format::new(2).unwrap() };
    let mut writer =
        las::Writer::new(Cursor::new(Vec::new()), header.into_header().unwrap()).unwrap();
    for ([x, y, z], colour) in POINTS {
        let [red, green, blue] = colour.map(|channel| channel * brightness);
        let color = Some(las::Color::new(red, green, blue));
        writer.write_point(las::Point { x, y, z, color, ..Default::default() }).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

pub(crate) fn of_every_format() -> Vec<(&'static str, Vec<u8>)> {
    let text = String::from_iter(
        POINTS.map(|([x, y, z], [r, g, b])| format!("{x} {y} {z} {r} {g} {b}\n")),
    );
    let named = String::from_iter(
        POINTS.map(|([x, y, z], [r, g, b])| format!("{b},{g},{r},7,{x},{y},{z}\r\n")),
    );
    let properties =
        "double x,double y,double z,uchar red,uchar green,uchar blue".replace(',', "\nproperty ");
    vec![
        ("a.txt", text.clone().into()),
        ("a.xyz", text.replace(' ', "\t").into()),
        ("a.csv", text.replace(' ', ";").replace('.', ",").into()),
        ("b.csv", format!("\u{feff}Blue,Green,Red,Intensity,X,Y,Z\r\n{named}").into()),
        (
            "a.ply",
            format!(
                "ply\nformat ascii 1.0\nelement vertex 4\nproperty {properties}\nend_header\n{text}"
            )
            .into(),
        ),
        (
            "c.csv",
            format!(",x,y,z,r,g,b\n7,{}", text.trim().replace(' ', ",").replace('\n', "\n7,"))
                .into(),
        ),
        ("a.las", las(false, 257)),
        ("a.laz", las(true, 1)),
    ]
}

#[test]
fn every_format_gives_the_same_blocks_and_mean_colours() {
    for (name, bytes) in of_every_format() {
        let up = (!name.contains(".la")).then_some(Up::Z);
        let world =
            open_bytes(name, &bytes, &options(|o| (o.resolution, o.up) = (Some(10), up))).unwrap();
        let found = Vec::from_iter(cells(&world, 0).into_iter().map(|(block, it)| (block, it.0)));
        assert_eq!(
            found,
            [([0, 0, 3], [188; 3]), ([3, 2, 2], [1, 2, 3]), ([9, 1, 0], [10, 200, 30])],
            "{name}"
        );
        assert_eq!(world.warnings, [""; 0], "{name}");
    }
}

#[test]
fn dust_gets_the_resolution_that_closes_it() {
    let mut rng = Rng::with_seed(3);
    let text = String::from_iter((0..12_000).map(|_| format!("{} 0 {}\n", rng.f64(), rng.f64())));
    assert_warns(
        &open_bytes("a.txt", text.as_bytes(), &at(512)).unwrap(),
        &["dust", "--resolution 64"],
    );
    let closed = open_bytes("a.txt", text.as_bytes(), &at(64)).unwrap();
    assert!(closed.warnings.is_empty() && cells(&closed, 0).len() > 3800);
}

#[test]
fn an_xyz_is_a_cloud_unless_it_is_a_grid() {
    let layers = |count: usize| {
        String::from_iter(
            (0..count * 100).map(|n| format!("{} {} {}\n", n % 10, n / 10 % 10, 1 + n / 100)),
        )
    };
    let open = |text: String| open_bytes("a.xyz", text.as_bytes(), &at(10)).unwrap();
    assert!(open(layers(1)).placement.is_some());
    assert_eq!(cells(&open(layers(3)), 0).len(), 300);
    let strayed = open(layers(1) + "9e6 9e6 7\n");
    assert_warns(&strayed, &["not a regular grid"]);
    assert_warns(&strayed, &["stray"]);
}

#[test]
fn faults_are_named() {
    let open = |text: &str| open_bytes("a.csv", text.as_bytes(), &at(8));
    assert_warns(&open("0,0,0\n1,1,nan\n2,2,2\n").unwrap(), &["1 point", "NaN"]);
    assert_warns(&open("0,0,0,0,-1,0\n2,2,2,1,0,0\n").unwrap(), &["normals"]);
    assert_refused(open("0,0,0,1,2,3\n1,1,1\n"), &["line 2", "column 4"]);
    assert_refused(open("x,y,z,t\n1,,3,4\n"), &["column 2 of line 2 is empty"]);
    assert_refused(open("x,y,z\n"), &["no points"]);
    let whole = las(false, 1);
    assert_refused(open_bytes("a.las", &whole[..whole.len() - 9], &at(8)), &["cut short"]);
}
