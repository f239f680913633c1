package ga

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

// ParseKey reads an RSA key however it was pasted: as PEM whose line breaks are
// escaped or lost, within quotes or the whole key file, or any of these in base64.
// Its errors show nothing of the key.
func ParseKey(pasted string) (*rsa.PrivateKey, error) {
	der := unwrap(pasted)
	if strings.Contains(string(der), "PRIVATE KEY") {
		der = unwrap(string(der))
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(der)
	if key, ok := parsed.(*rsa.PrivateKey); ok {
		return key, nil
	}
	return nil, errors.New("is not a whole, unencrypted RSA private key")
}

// unwrap decodes the base64 between PEM's markers, or all of s if it has none.
func unwrap(s string) []byte {
	if _, body, found := strings.Cut(s, "PRIVATE KEY-"); found {
		s, _, _ = strings.Cut(body, "-END")
	}
	s = strings.NewReplacer(`\n`, "", `\r`, "").Replace(s)
	data, _ := base64.RawStdEncoding.DecodeString(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/' {
			return r
		}
		return -1
	}, s))
	return data
}

// assertion returns the signed JWT that asks for a token.
func (c *Client) assertion(now time.Time) (string, error) {
	claims, err := json.Marshal(struct {
		Issuer   string `json:"iss"`
		Scope    string `json:"scope"`
		Audience string `json:"aud"`
		Issued   int64  `json:"iat"`
		Expires  int64  `json:"exp"`
	}{c.Email, "https://www.googleapis.com/auth/analytics.readonly", c.TokenURL, now.Unix(), now.Add(time.Hour).Unix()})
	if err != nil {
		return "", err
	}
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, c.Key, crypto.SHA256, digest[:])
	return signed + "." + encode(signature), err
}

// signIn gets a token, unless the one in hand will last.
func (c *Client) signIn(ctx context.Context) error {
	now := time.Now()
	if now.Add(5 * time.Minute).Before(c.expires) {
		return nil
	}
	assertion, err := c.assertion(now)
	if err != nil {
		return err
	}
	client := c.HTTP
	client.Secrets, client.Classify = []string{assertion}, func(e *httpretry.Error) {
		var refusal struct {
			Description string `json:"error_description"`
		}
		if json.Unmarshal(e.Body, &refusal) == nil && refusal.Description != "" {
			e.Message += ": " + refusal.Description
		}
	}
	var answer struct {
		Token   string `json:"access_token"`
		Seconds int    `json:"expires_in"`
	}
	form := url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:jwt-bearer"}, "assertion": {assertion}}
	err = client.JSON(ctx, httpretry.Request{Method: http.MethodPost, URL: c.TokenURL, Body: []byte(form.Encode()),
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}, &answer)
	switch status := httpretry.Status(err); {
	case status == http.StatusBadRequest || status == http.StatusUnauthorized:
		return diag.Hint(fmt.Errorf("signing in: %w", err), "check that the key and the e-mail address come from one key file, that the key still exists, and that this machine's clock is right")
	case err != nil:
		return fmt.Errorf("signing in: %w", err)
	case answer.Token == "":
		return errors.New("signing in: the answer holds no token")
	}
	c.token = answer.Token
	c.expires = now.Add(time.Duration(cmp.Or(answer.Seconds, 3600)) * time.Second)
	return nil
}
