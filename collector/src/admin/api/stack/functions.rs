//! Names the function around a place in an original source.
//!
//! A map's names are those of the identifiers at each place, not of functions, and a minifier may have
//! merged a function into its caller. Only the source itself tells.

use tree_sitter::{Node, Parser, Tree};

/// A larger source is itself a bundle, and takes too long to parse while a page waits.
const MOST_BYTES: usize = 2 << 20;
const LONGEST_NAME: usize = 120;
const ANONYMOUS: &str = "<anonymous>";

/// A parsed source in JavaScript or TypeScript, with or without JSX.
pub(super) struct Source {
    tree: Tree,
    text: String,
}

impl Source {
    pub(super) fn parse(file: &str, text: &str) -> Option<Self> {
        let extension = file.split('?').next()?.rsplit('.').next()?;
        let mut parser = Parser::new();
        let language = match extension {
            "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            _ => tree_sitter_typescript::LANGUAGE_TSX,
        };
        parser.set_language(&language.into()).ok().filter(|()| text.len() <= MOST_BYTES)?;
        let is_markup = ["vue", "svelte", "html", "astro"].contains(&extension) && text.contains("<script");
        let text = if is_markup { only_scripts(text) } else { text.to_owned() };
        Some(Self { tree: parser.parse(&text, None)?, text })
    }

    /// `line` and `column` count from 0, the column in UTF-16 units as maps do. None outside any function.
    pub(super) fn function_at(&self, line: u32, column: u32) -> Option<String> {
        let start: usize = self.text.split_inclusive('\n').take(line as usize).map(str::len).sum();
        let mut units = 0;
        let (within, _) = self.text[start..].char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > column as usize
        })?;
        let at = start + within;
        let root = self.tree.root_node();
        let leaf = root.descendant_for_byte_range(at, at + 1)?;
        let path: Vec<Node> = std::iter::successors(Some(root), |node| node.child_with_descendant(leaf)).collect();

        let mut functions = (0..path.len()).rev().filter(|depth| is_function(path[*depth]));
        let name = self.name(&path[..=functions.next()?]).unwrap_or_else(|| {
            let outer = functions.find_map(|depth| self.name(&path[..=depth]));
            outer.map_or(ANONYMOUS.to_owned(), |outer| format!("{ANONYMOUS} in {outer}"))
        });
        Some(name.chars().take(LONGEST_NAME).collect())
    }

    /// The name of the function or class at the end of `path`: its own, or that of what it is given to.
    fn name(&self, path: &[Node]) -> Option<String> {
        let field = |node: &Node, field| {
            Some(self.text[node.child_by_field_name(field)?.byte_range()].trim_matches(['"', '\'']))
        };
        let (node, above) = path.split_last()?;
        let is_wrapper =
            |node: &Node| matches!(node.kind(), "parenthesized_expression" | "as_expression" | "satisfies_expression");
        let above = &above[..=above.iter().rposition(|node| !is_wrapper(node))?];
        let (holder, above) = above.split_last()?;
        let member = |name: &str, class: &[Node]| {
            Some(self.name(class).map_or(name.to_owned(), |class| format!("{class}.{name}")))
        };
        match (field(node, "name"), holder.kind()) {
            (Some(name), "class_body") => member(name, above),
            (Some(name), _) => Some(name.to_owned()),
            (None, "public_field_definition") => member(field(holder, "name")?, above.split_last()?.1),
            (None, "variable_declarator") => field(holder, "name").map(str::to_owned),
            (None, "assignment_expression") => field(holder, "left").map(str::to_owned),
            (None, "pair") => field(holder, "key").map(str::to_owned),
            (None, "export_statement") => Some("default".to_owned()),
            _ => None,
        }
    }
}

fn is_function(node: Node) -> bool {
    const KINDS: [&str; 6] = [
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "arrow_function",
        "method_definition",
    ];
    KINDS.contains(&node.kind())
}

/// A component's text with all but its scripts blanked, so that each place stays where it is.
fn only_scripts(text: &str) -> String {
    let blank = |markup: &str| -> String {
        markup.chars().map(|c| if c == '\n' { "\n".to_owned() } else { " ".repeat(c.len_utf16()) }).collect()
    };
    let parts = text.split_inclusive("</script>").map(|part| {
        let start = part.find("<script").and_then(|tag| Some(tag + part[tag..].find('>')? + 1));
        match start.and_then(|start| Some((start, part[start..].strip_suffix("</script>")?))) {
            Some((start, script)) => blank(&part[..start]) + script + &blank("</script>"),
            None => blank(part),
        }
    });
    parts.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_place_is_named_by_the_function_around_it() {
        for (file, text, expected) in [
            ("a.ts", "export async function taxFor<T>(r: T) {\n  return <number>HERE;\n}", Some("taxFor")),
            ("a.js", "function outer() { function* inner() { HERE } }", Some("inner")),
            ("a.js", "function outer() { function inner() {} HERE }", Some("outer")),
            ("a.js", "const a = () => '😀😀😀😀😀😀😀😀😀😀😀😀', b = () => HERE;", Some("b")),
            ("a.ts", "const pay = (async () => HERE) satisfies Handler;\r\n", Some("pay")),
            ("a.ts", "class Cart {\r\n  get total(): number { return HERE; }\r\n}", Some("Cart.total")),
            ("a.ts", "const Cart = class { private add = () => HERE; };", Some("Cart.add")),
            ("a.js", "register({ name: 'buy', async execute(input) { HERE } });", Some("execute")),
            ("a.js", "register({ 'execute': (input) => HERE });", Some("execute")),
            ("a.js", "Cart.prototype.add = function () { HERE };", Some("Cart.prototype.add")),
            ("a.tsx", "function Page() { return <a onClick={() => HERE}>it's</a>; }", Some("<anonymous> in Page")),
            ("a.js", "ready.then(() => HERE);", Some("<anonymous>")),
            (
                "a.vue",
                "<template><p>it's é</p></template>\n<script setup lang=\"ts\">\nfunction pay() { HERE }\n</script>",
                Some("pay"),
            ),
            ("a.js", "function done() {}\nHERE();", None),
        ] {
            let (before, _) = text.split_once("HERE").unwrap();
            let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
            let source = super::Source::parse(file, text).unwrap();
            assert_eq!(
                source.function_at(before.matches('\n').count() as u32, column as u32).as_deref(),
                expected,
                "{text}"
            );
        }
    }
}
