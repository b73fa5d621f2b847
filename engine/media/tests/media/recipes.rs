use anyhow::{Result, bail};
use image::RgbaImage;
use loam_media::{Painter, Recipe, palette_colour};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

/// `pair` is red beside blue, and `dot` is blue beside three clear pixels.
fn paint(name: &str) -> Result<RgbaImage> {
    let file = |name: &str| {
        let pixels: &[[u8; 4]] = match name {
            "pair" => &[RED, BLUE],
            "dot" => &[BLUE, CLEAR, CLEAR, CLEAR],
            _ => bail!("there is no such file"),
        };
        Ok(RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).expect("the size fits"))
    };
    Painter::new(file).paint(&Recipe::from_name(name)?)
}

#[test]
fn steps_change_the_picture_so_far() {
    for (steps, width, pixels) in [
        (r#"{"over":"dot"}"#, 4, &[BLUE, RED, BLUE, BLUE][..]),
        (r#"{"over_uncoloured":"dot"}"#, 4, &[[0, 0, 255, 191], RED, BLUE, BLUE]),
        (r#"{"blit":[[-1,0],"pair"]}"#, 2, &[BLUE, BLUE]),
        (r#"{"fill":[[1,0],[9,9],[255,0,0,128]]}"#, 2, &[RED, [128, 0, 127, 255]]),
        (r#"{"turn":[false,1]}"#, 1, &[BLUE, RED]),
        (r#"{"turn":[true,0]}"#, 2, &[BLUE, RED]),
        (r#"{"cell":[[2,1],[1,0]]}"#, 1, &[BLUE]),
        (r#"{"grid_frames":[2,1]}"#, 1, &[RED, BLUE]),
        (r#"{"key_out":[255,0,0]}"#, 2, &[[255, 0, 0, 0], BLUE]),
        (r#"{"palette":["pair",128]}"#, 2, &[[0, 0, 0, 255], BLUE]),
        (r#"{"shift_hsl":[120,0,0]}"#, 2, &[[0, 255, 0, 255], RED]),
        (r#"{"towards":[[255,255,255],51]}"#, 2, &[[255, 51, 51, 255], [51, 51, 255, 255]]),
        (r#"{"contrast":[0,-0.5]}"#, 2, &[[128, 0, 0, 255], [0, 0, 128, 255]]),
    ] {
        let picture = paint(&format!(r#"[{{"over":"pair"}},{steps}]"#)).unwrap();
        assert_eq!((picture.width(), picture.into_raw()), (width, pixels.concat()), "{steps}");
    }
}

#[test]
fn a_short_palette_is_stretched() {
    let palette = paint("pair").unwrap();
    assert_eq!(
        [0, 127, 128, 255].map(|index| palette_colour(&palette, index)[0]),
        [255, 255, 0, 0]
    );
}

#[test]
fn a_bad_recipe_is_refused_with_the_cause() {
    let endless = format!(r#"[{{"canvas":[2048,2048]}}{}]"#, r#","opaque""#.repeat(100));
    for (name, cause) in [
        (r#"[{"over":"gone.png"}]"#, "\"gone.png\": there is no such file"),
        (r#"[{"canvas":[100000,100000]}]"#, "larger than"),
        (r#"[{"over":"pair"},{"resize":[0,4]}]"#, "empty"),
        (&endless, "too much work"),
        ("[]", "no steps"),
    ] {
        let error = format!("{:#}", paint(name).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
