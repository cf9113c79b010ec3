//! A `#[test]` that hands its function to the harness in `tests/api`. Rust's own harness cannot skip a test at run
//! time.

use proc_macro::{TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn test(_: TokenStream, mut function: TokenStream) -> TokenStream {
    let is_fn = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word.to_string() == "fn");
    let name = function.clone().into_iter().skip_while(|token| !is_fn(token)).nth(1).expect("a test is a function");
    let test = format!(r#"crate::harness::Test {{ path: concat!(module_path!(), "::{name}"), body: {name} }}"#);
    function.extend(format!("inventory::submit!({test});").parse::<TokenStream>());
    function
}
