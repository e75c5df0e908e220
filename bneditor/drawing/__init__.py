"""Layout, geometry and pictures, without Qt. The canvas uses the same geometry."""
