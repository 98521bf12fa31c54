//! Replaces the ids in a path with `:id`: a reset link's path is as good as a password.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// No shorter run of characters is taken for an id.
pub(super) const MIN_LENGTH: usize = 20;
const ID: &str = ":id";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

static RUN: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)(?:[\w+-]|%2[BbFf]){20,}(?:=|%3[Dd])*"));
static UUID: LazyLock<Regex> = LazyLock::new(|| regex(r"[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"));
static UNBROKEN: LazyLock<Regex> = LazyLock::new(|| regex(r"[[:alnum:]]{20,}"));
static HUMP: LazyLock<Regex> = LazyLock::new(|| regex(r"[A-Z]?[a-z]{2,}"));

/// `path` with each UUID, and each long run of random-looking characters, as `:id`. Numbers and slugs stay.
pub(super) fn mask(path: &str) -> Cow<'_, str> {
    if path.len() < MIN_LENGTH {
        return path.into();
    }
    RUN.replace_all(path, |run: &Captures| {
        let run = UUID.replace_all(&run[0], ID);
        if !run.contains(ID) && is_random_as_a_whole(&run) {
            return ID.to_owned();
        }
        UNBROKEN
            .replace_all(&run, |piece: &Captures| if is_random(&piece[0]) { ID } else { &piece[0] }.to_owned())
            .into_owned()
    })
}

fn count(text: &str, is_wanted: impl Fn(&u8) -> bool) -> usize {
    text.bytes().filter(is_wanted).count()
}

fn is_vowel(letter: &u8) -> bool {
    b"aeiouy".contains(&letter.to_ascii_lowercase())
}

fn has_both_cases(text: &str) -> bool {
    count(text, u8::is_ascii_uppercase) > 1 && count(text, u8::is_ascii_lowercase) > 0
}

/// Whether most letters of a mixed-case text lie in something like words, as in `getUserSettings2`.
fn is_mostly_words(text: &str) -> bool {
    let humps = HUMP.find_iter(text).map(|hump| hump.as_str());
    let words = humps.filter(|hump| count(hump, is_vowel) * 6 >= hump.len());
    words.map(str::len).sum::<usize>() * 3 >= count(text, u8::is_ascii_alphabetic) * 2
}

fn is_hex(text: &str) -> bool {
    let digits = count(text, u8::is_ascii_hexdigit);
    digits >= MIN_LENGTH && digits == count(text, u8::is_ascii_alphanumeric) && digits > count(text, u8::is_ascii_digit)
}

/// For a run that `-` or `_` may break: base64, or hex in groups. A slug is broken far more often than base64.
fn is_random_as_a_whole(run: &str) -> bool {
    let breaks = count(run, |byte| b"-_+".contains(byte));
    is_hex(run) || (breaks * 7 <= run.len() && has_both_cases(run) && !is_mostly_words(run))
}

/// For letters and digits alone.
fn is_random(piece: &str) -> bool {
    let switches =
        piece.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    if has_both_cases(piece) {
        return !is_mostly_words(piece) || switches > 5;
    }
    let (letters, vowels) = (count(piece, u8::is_ascii_alphabetic), count(piece, is_vowel));
    let rare = count(piece, |letter| b"jqxz".contains(&letter.to_ascii_lowercase()));
    is_hex(piece) || switches >= 3 || (letters >= 12 && (vowels * 6 < letters || (rare >= 2 && vowels * 3 < letters)))
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn ids_are_masked() {
        for (path, expected) in [
            ("/reset/9f86d081884c7d659a2feaa0c55ad015", "/reset/:id"),
            ("/places/3F2A9C1E-AAAA-4BCD-BEEF-0C9D8E7F6A5B/photos/7", "/places/:id/photos/7"),
            ("/order-123e4567-e89b-12d3-a456-426614174000.pdf", "/order-:id.pdf"),
            ("/00000000-0000-0000-0000-000000000001", "/:id"),
            ("/Trip-to-Rome-9f86d081884c7d659a2feaa0c55ad015", "/Trip-to-Rome-:id"),
            ("/i/V1StGXR8_Z5jdHi6B-myT", "/i/:id"),
            ("/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit", "/d/:id/edit"),
            ("/u/01ARZ3NDEKTSV4RRFFQ69G5FAV/cjld2cjxh0000qzrmn831i7rn", "/u/:id/:id"),
            ("/verify/dGhpcyBpcyBh%2BIHRva2VuIQ%3D%3D", "/verify/:id"),
            ("/s/qzxkvbwmjrtplghdnfsc", "/s/:id"),
        ] {
            assert_eq!(mask(path), expected);
        }
    }

    #[test]
    fn numbers_and_slugs_stay() {
        for path in [
            "/orders/1234567890123456789012345",
            "/blog/2024-01-15-how-to-train-your-dragon-2",
            "/p/iphone-15-pro-max-256gb-blue",
            "/p/BMW-X5-M50i-xDrive-2021",
            "/p/Sony-WH-1000XM5-Wireless-Headphones",
            "/docs/internationalization/Donaudampfschifffahrtsgesellschaft",
            "/api/getUserAccountSettingsV2/XMLHttpRequestEventTarget",
            "/wiki/List_of_UNESCO_World_Heritage_Sites",
            "/REFUND_POLICY_AND_TERMS/blackfridaydeals2024",
            "/city/%E6%9D%B1%E4%BA%AC%E9%83%BD%E6%B8%8B%E8%B0%B7%E5%8C%BA",
        ] {
            assert_eq!(mask(path), path);
        }
    }

    #[test]
    fn nearly_all_random_tokens_are_masked() {
        let base64url = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_".as_bytes();
        let mut random = fastrand::Rng::with_seed(1);
        for (letters, length, most_missed) in
            [(16, 20, 1), (36, 20, 20), (62, 20, 30), (64, 21, 40), (62, 32, 5), (64, 43, 3)]
        {
            let tokens = (0..1000).map(|_| (0..length).map(|_| base64url[random.usize(..letters)] as char).collect());
            let missed = tokens.filter(|token: &String| mask(token) == *token).count();
            assert!(missed <= most_missed, "{missed} of 1,000, with {length} of {letters} letters");
        }
    }
}
