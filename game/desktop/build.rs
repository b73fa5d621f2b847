//! Gives the Windows program its icon and its description.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=loam.ico");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return Ok(());
    }
    let mut resource = winresource::WindowsResource::new();
    resource
        .set_icon("loam.ico")
        .set("ProductName", "Loam")
        .set("FileDescription", "Loam")
        .compile()
}
