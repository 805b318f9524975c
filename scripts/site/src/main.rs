//! Trunk runs this after each build. It joins the styles, and adds the manual, the page for other
//! hosts' files and the offline cache.

mod manual;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// In the order of the cascade.
const STYLES: &[&str] = &[
    "base",
    "capabilities",
    "buffers",
    "frame",
    "intel-planner",
    "names",
    "kernels",
    "layout",
    "values",
    "overview",
    "pipeline",
    "struct-check",
    "findings",
    "compare",
];

/// How much of the hash of the styles goes into their file's name.
const NAME_HASH_BYTES: usize = 9;

fn main() -> Result<()> {
    let staging = std::env::var_os("TRUNK_STAGING_DIR").ok_or("run this through Trunk")?;
    let site = PathBuf::from(staging);
    manual::write(&site.join("manual"))?;
    join_styles(&site)?;
    inline_icon(&site)?;
    write_remote_page(&site)?;
    write_service_worker(&site)
}

/// The first paint waits for each style sheet, so there is one. Its name changes with its content.
fn join_styles(site: &Path) -> Result<()> {
    let read = |name| fs::read_to_string(format!("www/styles/{name}.css"));
    let styles = STYLES
        .iter()
        .map(read)
        .collect::<std::io::Result<String>>()?;
    let digest = Sha256::digest(&styles);
    let name = format!(
        "styles-{}.css",
        URL_SAFE_NO_PAD.encode(&digest[..NAME_HASH_BYTES])
    );
    fs::write(site.join(&name), styles)?;
    change_page(site, "styles.css", &name)
}

/// Embeds the icon in the page. A browser fetches a linked icon again at each change of the view,
/// which would tell the host about every click.
fn inline_icon(site: &Path) -> Result<()> {
    let icon = STANDARD.encode(fs::read("www/icon.svg")?);
    let url = format!("data:image/svg+xml;base64,{icon}");
    change_page(site, "icon.svg", &url)
}

fn change_page(site: &Path, old: &str, new: &str) -> Result<()> {
    let path = site.join("index.html");
    let page = fs::read_to_string(&path)?;
    fs::write(&path, replaced(&page, old, new)?)?;
    Ok(())
}

/// The same app, under a policy that lets it fetch from other hosts. The app then takes no local
/// file.
fn write_remote_page(site: &Path) -> Result<()> {
    let page = fs::read_to_string(site.join("index.html"))?;
    let page = replaced(
        &page,
        "connect-src 'self'",
        "connect-src 'self' https: http:",
    )?;
    let page = replaced(&page, "<body>", "<body data-remote>")?;
    fs::write(site.join("remote.html"), page)?;
    Ok(())
}

/// Lists each file with its hash, so that the cache holds one whole version or none.
fn write_service_worker(site: &Path) -> Result<()> {
    let mut list = String::new();
    for name in files_under(site)? {
        let content = fs::read(site.join(&name))?;
        list += &format!("  {name:?}: \"sha256-{}\",\n", hash(&content));
    }
    let version = format!("VERSION = \"{}\"", hash(list.as_bytes()));
    let files = format!("FILES = {{\n{list}}}");
    let script = fs::read_to_string("www/offline.js")?;
    let script = replaced(&script, "VERSION = \"\"", &version)?;
    let script = replaced(&script, "FILES = {}", &files)?;
    fs::write(site.join("offline.js"), script)?;
    Ok(())
}

fn hash(bytes: &[u8]) -> String {
    STANDARD.encode(Sha256::digest(bytes))
}

fn replaced(text: &str, old: &str, new: &str) -> Result<String> {
    if text.contains(old) {
        Ok(text.replacen(old, new, 1))
    } else {
        Err(format!("`{old}` was not found").into())
    }
}

/// The files' paths, relative to the folder and with forward slashes as in a URL.
fn files_under(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(folder)?;
            names.push(relative.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(names)
}
