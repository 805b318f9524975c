//! Trunk runs this after each build. It packs the wasm, and adds the manual, the page for other hosts' files and the offline cache.

mod likeness;
mod manual;
mod reorder;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let site = PathBuf::from(std::env::var_os("TRUNK_STAGING_DIR").ok_or("run this through Trunk")?);
    manual::write(&site.join("manual"))?;
    reorder_wasm(&site)?;
    inline_icon(&site)?;
    write_remote_page(&site)?;
    write_service_worker(&site)
}

fn reorder_wasm(site: &Path) -> Result<()> {
    for path in files_under(site)?.iter().filter(|name| name.ends_with(".wasm")).map(|name| site.join(name)) {
        fs::write(&path, reorder::reordered(&fs::read(&path)?)?)?;
    }
    Ok(())
}

/// A browser asks for the icon again at each change of the view, which would tell the host of every click.
fn inline_icon(site: &Path) -> Result<()> {
    let (path, icon) = (site.join("index.html"), STANDARD.encode(fs::read("www/icon.svg")?));
    let page = replaced(&fs::read_to_string(&path)?, "icon.svg", &format!("data:image/svg+xml;base64,{icon}"))?;
    Ok(fs::write(path, page)?)
}

/// The same app, under a policy that lets it fetch from other hosts. The app then takes no local file.
fn write_remote_page(site: &Path) -> Result<()> {
    let page = fs::read_to_string(site.join("index.html"))?;
    let page = replaced(&page, "connect-src 'self'", "connect-src 'self' https: http:")?;
    Ok(fs::write(site.join("remote.html"), replaced(&page, "<body>", "<body data-remote>")?)?)
}

/// Lists each file with its hash, so that the cache holds one whole version or none.
fn write_service_worker(site: &Path) -> Result<()> {
    let mut list = String::new();
    for name in files_under(site)? {
        list += &format!("  {name:?}: \"sha256-{}\",\n", hash(&fs::read(site.join(&name))?));
    }
    let script = fs::read_to_string("www/offline.js")?;
    let script = replaced(&script, "VERSION = \"\"", &format!("VERSION = \"{}\"", hash(list.as_bytes())))?;
    Ok(fs::write(site.join("offline.js"), replaced(&script, "FILES = {}", &format!("FILES = {{\n{list}}}"))?)?)
}

fn hash(bytes: &[u8]) -> String {
    STANDARD.encode(Sha256::digest(bytes))
}

fn replaced(text: &str, old: &str, new: &str) -> Result<String> {
    if text.contains(old) { Ok(text.replacen(old, new, 1)) } else { Err(format!("`{old}` was not found").into()) }
}

/// Relative, and with the slashes of a URL.
fn files_under(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            names.push(entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(names)
}
