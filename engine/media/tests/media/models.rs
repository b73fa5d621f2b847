//! Each sample is a square that faces south, with a triangle of a second texture on its back. Where the format has bones,
//! `Arm` swings its top edge to the north between the frames 2 and 10.

use glam::{Vec2, Vec3};
use loam_media::{Mesh, read_model};

const SAMPLES: [(&str, &[u8]); 3] = [
    ("flag.b3d", include_bytes!("samples/flag.b3d")),
    ("FLAG.GLTF", include_bytes!("samples/flag.gltf")),
    ("flag.obj", include_bytes!("samples/flag.obj")),
];

fn read(index: usize) -> Mesh {
    let mesh = read_model(SAMPLES[index].0, SAMPLES[index].1).expect("the sample is whole");
    Mesh::decode(&mesh.encode()).expect("what was encoded decodes")
}

#[test]
fn every_format_gives_the_same_faces() {
    for index in 0..3 {
        let mesh = read(index);
        let positions = mesh.posed(None);
        let faces = mesh.quads.iter().map(|quad| {
            let [a, b, c, d] = quad.corners.map(|it| positions[it as usize]);
            (quad.texture, (c - a).cross(d - b) / 2.0)
        });
        assert_eq!(
            Vec::from_iter(faces),
            [(0, Vec3::NEG_Z), (1, Vec3::Z / 2.0)],
            "{}",
            SAMPLES[index].0
        );
        for (corner, uv) in mesh.quads[0].corners.into_iter().zip(mesh.uv(&mesh.quads[0])) {
            let at = positions[corner as usize];
            assert_eq!(uv, Vec2::new(at.x, 1.0 - at.y), "{}", SAMPLES[index].0);
        }
    }
}

#[test]
fn bones_move_their_vertices_between_keys() {
    for mesh in [read(0), read(1)] {
        assert_eq!((mesh.bones[1].name.as_str(), mesh.last_frame()), ("Arm", 10.0));
        for (frame, top) in
            [(1.0, Vec3::Y), (6.0, Vec3::new(0.0, 1.0, 1.0).normalize()), (99.0, Vec3::Z)]
        {
            let positions = mesh.posed(Some(frame));
            assert!(positions[0].abs_diff_eq(top, 1e-5), "{frame}: {}", positions[0]);
            assert_eq!(positions[2], Vec3::X);
        }
    }
}

#[test]
fn an_obj_file_may_have_a_byte_order_mark_and_crlf() {
    let text =
        format!("\u{feff}{}", str::from_utf8(SAMPLES[2].1).unwrap().replace('\n', "\r\n\r\n"));
    assert_eq!(read_model("flag.obj", text.as_bytes()).unwrap(), read(2));
}

#[test]
fn a_bad_model_is_refused_with_the_cause() {
    for (name, file, cause) in [
        ("a.obj", &b"v 0 0 0\nf 1 2 3"[..], "line 2: a face has a corner that is not there"),
        ("a.obj", b"v 1e30 0 0\nf 1 1 1", "absurd number"),
        ("a.b3d", &SAMPLES[0].1[..100], "cut short"),
        (
            "a.gltf",
            br#"{"asset":{"version":"2.0"},"buffers":[{"byteLength":1,"uri":"../a.bin"}]}"#,
            "another file",
        ),
        ("a.gltf", br#"{"asset":{"version":"2.0"},"nodes":[{"children":[0]}]}"#, "not a tree"),
        ("a.x", b"xof", "none of b3d"),
    ] {
        let error = format!("{:#}", read_model(name, file).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
