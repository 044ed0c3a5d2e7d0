#!/usr/bin/env node
// A package manager links a command as it installs, and in a workspace that is before anything has been built.
import './dist/bin.js';
