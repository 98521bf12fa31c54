//! Checks a web app in a browser.
