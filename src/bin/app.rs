//! The page.

fn main() {
    kernscope::web::log_panics();
    kernscope::ui::start();
}
