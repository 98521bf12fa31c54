//! The lines of a JavaScript stack, as Chromium, Firefox and Safari write them.

use std::sync::LazyLock;

use regex::Regex;

/// A place in a built script.
#[derive(Debug, PartialEq)]
pub(super) struct Place<'a> {
    pub(super) function: &'a str,
    pub(super) file: &'a str,
    pub(super) line: u32,
    /// 0 if the browser gave none.
    pub(super) column: u32,
}

/// The first that matches reads the line. Code from `eval` or `new Function` is placed where it was made.
static FORMS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    // Outside V8 only the address tells a frame from a line of the message.
    let address = r"(?<file>(?:[a-z][a-z0-9+.-]*:|/)\S*?|[^\s@]+\.[cm]?js)";
    let position = r":(?<line>[0-9]+):(?<column>[0-9]+)";
    [
        format!(r"^at (?:async )?(?:(?<function>.+?) \()?(?:eval at [^(]*\()+(?<file>.+?){position}\)"),
        format!(r"^at (?:async )?(?<function>.+?) \((?<file>.+){position}\)$"),
        format!(r"^at (?:async )?(?<file>.+){position}$"),
        format!(r"^(?<function>[^@]*)@{address} line (?<line>[0-9]+) > "),
        format!(r"^(?<file>[a-z][a-z0-9+.-]*:/\S*?){position}$"),
        format!(r"^(?<function>[^@]*)@{address}{position}$"),
    ]
    .map(|form| Regex::new(&form).expect("a valid pattern"))
});

pub(super) fn places(stack: &str) -> impl Iterator<Item = Place<'_>> {
    stack.lines().filter_map(|line| {
        let parts = FORMS.iter().find_map(|form| form.captures(line.trim()))?;
        let part = |name| parts.name(name).map(|part| part.as_str());
        Some(Place {
            // Firefox writes what resumed a function before its name: `promise callback*load`.
            function: part("function").and_then(|name| name.rsplit('*').next()).unwrap_or_default(),
            file: part("file")?,
            line: part("line")?.parse().ok()?,
            column: part("column").unwrap_or("0").parse().ok()?,
        })
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn frames_are_read_in_the_form_of_each_browser() {
        for (line, expected) in [
            (
                "    at Object.run [as go] (https://a.example:8443/x.js?v=2:1:20)",
                "Object.run [as go]|https://a.example:8443/x.js?v=2|1|20",
            ),
            ("    at async https://a.example/@scope/y.js:3:4", "|https://a.example/@scope/y.js|3|4"),
            ("    at https://a.example/app/(shop)/page.js:3:4", "|https://a.example/app/(shop)/page.js|3|4"),
            ("    at new Cart (https://a.example/(shop)/page.js:3:4)", "new Cart|https://a.example/(shop)/page.js|3|4"),
            (
                "    at eval (eval at load (https://a.example/z.js:1:51), <anonymous>:3:17)",
                "eval|https://a.example/z.js|1|51",
            ),
            (
                "    at f (eval at g (eval at <anonymous> (https://a.example/z.js:1:51)), <anonymous>:3:17)",
                "f|https://a.example/z.js|1|51",
            ),
            ("    at f (data:…:1:9)", "f|data:…|1|9"),
            ("save@https://a.example/z.js:5:6\r\n", "save|https://a.example/z.js|5|6"),
            ("@https://a.example/@scope/z.js:7:8", "|https://a.example/@scope/z.js|7|8"),
            ("get total@https://a.example/z.js:1:2", "get total|https://a.example/z.js|1|2"),
            ("promise callback*load@https://a.example/z.js:1:2", "load|https://a.example/z.js|1|2"),
            ("setTimeout handler*@https://a.example/z.js:1:2", "|https://a.example/z.js|1|2"),
            ("anonymous@https://a.example/z.js line 4 > Function:3:17", "anonymous|https://a.example/z.js|4|0"),
            ("module code@https://a.example/z.js:1:2", "module code|https://a.example/z.js|1|2"),
            ("https://a.example/@scope/z.js:1:2", "|https://a.example/@scope/z.js|1|2"),
            ("save@app.min.js:1:2", "save|app.min.js|1|2"),
            ("TypeError: mail a@b.example failed at 10:20:30", ""),
            ("Error: see https://a.example/z.js:1:2", ""),
            ("    at Array.map (<anonymous>)", ""),
            ("map@[native code]", ""),
        ] {
            let place = super::places(line).next();
            let read = place.map(|place| format!("{}|{}|{}|{}", place.function, place.file, place.line, place.column));
            assert_eq!(read.unwrap_or_default(), expected, "{line}");
        }
    }
}
