package promises

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"termlings/testscripts/scratch"
)

func TestExportedNames(t *testing.T) {
	var today []string
	for _, path := range scratch.Must(filepath.Glob("../../lib/*/*.go")) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file := scratch.Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
		for _, declaration := range file.Decls {
			for _, name := range exported(declaration) {
				today = append(today, file.Name.Name+"."+name)
			}
		}
	}
	keeps(t, "names.txt", today)
}

// exported returns a line for each name that a declaration gives to other packages.
func exported(declaration ast.Decl) (lines []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		name := d.Name.Name
		if d.Recv != nil {
			receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*"), "[")
			name = receiver + "." + name
		}
		if d.Name.IsExported() && token.IsExported(name) {
			lines = append(lines, name+signature(d.Type))
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.ValueSpec:
				for _, name := range s.Names {
					if name.IsExported() {
						lines = append(lines, name.Name+" "+d.Tok.String())
						if s.Type != nil {
							lines = append(lines, name.Name+" "+d.Tok.String()+" "+typeString(s.Type))
						}
					}
				}
			case *ast.TypeSpec:
				if s.Name.IsExported() {
					lines = append(append(lines, s.Name.Name+" type"+typeList(s.TypeParams)+" "+underlying(s)), fields(s)...)
				}
			}
		}
	}
	return lines
}

// underlying leaves out a struct's fields, since more may be added.
func underlying(s *ast.TypeSpec) string {
	if _, isStruct := s.Type.(*ast.StructType); isStruct {
		return "struct"
	} else if s.Assign.IsValid() {
		return "= " + typeString(s.Type)
	}
	return typeString(s.Type)
}

// typeString gives an interface whole, since a new method breaks its implementations.
func typeString(expr ast.Expr) string {
	switch t := expr.(type) {
	case *ast.FuncType:
		return "func" + signature(t)
	case *ast.InterfaceType:
		var methods []string
		for _, method := range t.Methods.List {
			if len(method.Names) == 0 {
				methods = append(methods, typeString(method.Type))
			} else {
				methods = append(methods, method.Names[0].Name+signature(method.Type.(*ast.FuncType)))
			}
		}
		slices.Sort(methods)
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return types.ExprString(expr)
}

func signature(t *ast.FuncType) string { return typeList(t.Params) + typeList(t.Results) }

// typeList leaves out the names of parameters, on which no caller depends.
func typeList(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var each []string
	for _, field := range list.List {
		for range max(len(field.Names), 1) {
			each = append(each, typeString(field.Type))
		}
	}
	return " (" + strings.Join(each, ", ") + ")"
}

func fields(s *ast.TypeSpec) (lines []string) {
	record, isStruct := s.Type.(*ast.StructType)
	if !isStruct {
		return nil
	}
	for _, field := range record.Fields.List {
		line := typeString(field.Type)
		if field.Tag != nil {
			if key, _, _ := strings.Cut(reflect.StructTag(scratch.Must(strconv.Unquote(field.Tag.Value))).Get("json"), ","); key != "" {
				line += " json:" + key
			}
		}
		if len(field.Names) == 0 {
			lines = append(lines, s.Name.Name+" embeds "+line)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, s.Name.Name+"."+name.Name+" "+line)
			}
		}
	}
	return lines
}
