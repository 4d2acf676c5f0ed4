"""What every generated module runs on. viper bindgen joins these files, and leaves out their imports of each other."""
