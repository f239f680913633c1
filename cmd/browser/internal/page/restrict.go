package page

import "termlings/lib/proto/cdp"

// Restrict has each request of the tab, and of the frames, workers and popups that it
// starts, wait until admit has judged its origin. Nil lifts that.
func (t *Tab) Restrict(admit func(origin string) error) {
	t.locked(func() {
		was := t.admit
		t.admit = admit
		if (was == nil) == (admit == nil) {
			return
		}
		t.intercept(t.session)
		for _, session := range t.remote {
			t.intercept(session)
		}
	})
}

// intercept and judge need the lock.
func (t *Tab) intercept(session cdp.Session) {
	restricted := t.admit != nil
	session.Send("Network.setBypassServiceWorker", cdp.Params{"bypass": restricted})
	if restricted {
		t.intercepted = true
		session.Send("Fetch.enable", nil)
	} else {
		session.Send("Fetch.disable", nil)
	}
}

func (t *Tab) judge(session cdp.Session, d details) {
	admit := t.admit
	go func() {
		if admit != nil && admit(Origin(d.Request.URL)) != nil {
			session.Send("Fetch.failRequest", cdp.Params{"requestId": d.RequestID, "errorReason": "BlockedByClient"})
		} else {
			session.Send("Fetch.continueRequest", cdp.Params{"requestId": d.RequestID})
		}
	}()
}
