package toolchain

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// runWithChildren runs a compiler in a job, which Windows ends if this process is killed. Where it cannot have one,
// Ctrl-C still reaches every process of the console.
func runWithChildren(cmd *exec.Cmd) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return cmd.Run()
	}
	defer func() { _ = windows.CloseHandle(job) }()
	setJobLimits(job, windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	err = cmd.Wait()
	if Succeeded(err) {
		setJobLimits(job, 0) // it may hold a compiler cache's server
	}
	return err
}

func setJobLimits(job windows.Handle, flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}
