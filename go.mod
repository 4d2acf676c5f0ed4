module github.com/viper/viper

go 1.26
