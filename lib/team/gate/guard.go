package gate

import (
	"os"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/team/workspace"
)

// dialLauncher returns a connection if this process is an agent's, or else nil.
func dialLauncher() (*frame.Conn, error) {
	if Served() != nil {
		return nil, nil
	}
	if ws, err := findWorkspace(); err == nil {
		if socket := ws.Path(workspace.CallsFolder, SocketName); disk.Exists(socket) {
			conn, err := frame.Dial(socket)
			return conn, diag.Hint(err, "calls leave the sandbox through that socket, so run termlings outside any inner sandbox")
		}
	}
	// Outside a sandbox the tool can open the files itself, so it ignores a
	// socket that does not answer.
	if socket := os.Getenv(SocketVariable); socket != "" {
		conn, _ := frame.Dial(socket)
		return conn, nil
	}
	return nil, nil
}

// guard is the gate on both sides of the wall. An action that runs inside is
// still forwarded, to be admitted by the allowlist as it is now.
func guard(name string, action *cli.Action) error {
	runsInside := action != nil && action.Who == cli.Inside
	conn, err := dialLauncher()
	if err != nil {
		return err
	}
	if conn != nil {
		status, err := forward(conn, name, os.Args[1:])
		if err != nil || status == 0 && runsInside {
			return err
		}
		return cli.Exit(status)
	}
	return locate().admit(name, action)
}

// Forward has the launcher run this call of a tool, and exits with its status. It returns
// only if there is no launcher to go through.
func Forward(tool string) {
	status := 1
	conn, err := dialLauncher()
	if conn == nil && err == nil {
		return
	}
	if err == nil {
		status, err = forward(conn, tool, os.Args[1:])
	}
	if err != nil {
		diag.SetProgram("termlings " + tool)
		diag.Report(err)
		status = 1
	}
	os.Exit(status)
}
