apiVersion: v2
name: toolwatch
description: The Toolwatch collector, for production monitoring of WebMCP tools
type: application
version: 0.1.0
appVersion: 0.1.0
