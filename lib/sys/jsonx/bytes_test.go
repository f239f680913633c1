package jsonx

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"testing"
)

func TestBytesAreBase64(t *testing.T) {
	var v struct{ Data []byte }
	v.Data = []byte("\x89PNG")
	data, err := Marshal(v)
	if string(data) != `{"Data":"iVBORw=="}` || err != nil {
		t.Fatalf("wrote %s, %v", data, err)
	}
	v.Data = nil
	if err := Unmarshal(data, &v); string(v.Data) != "\x89PNG" || err != nil {
		t.Fatalf("read %q, %v", v.Data, err)
	}
}

func TestUntypedValuesAgreeWithEncodingJSON(t *testing.T) {
	const source = `{"a":[0,-1.5,1e-7,0.000001,1e+21,100000000000000000000,1e-100,true,null,"x",{},[]],"b":{"c":{"d":false}}}`
	var ours, theirs any
	if err := errors.Join(Unmarshal([]byte(source), &ours), json.Unmarshal([]byte(source), &theirs)); err != nil || !reflect.DeepEqual(ours, theirs) {
		t.Errorf("read %v, not %v: %v", ours, theirs, err)
	}
	if written, err := Marshal(ours); string(written) != source {
		t.Errorf("wrote %s: %v", written, err)
	}
	if _, err := Marshal(math.Inf(1)); err == nil {
		t.Error("wrote infinity")
	}
}
