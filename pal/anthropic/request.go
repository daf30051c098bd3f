package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

type block = sdk.ContentBlockParamUnion

func (p *provider) params(req pal.Request, d dialect) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: req.Model, MaxTokens: int64(cmp.Or(req.MaxTokens, d.maxTokens))}
	params.OutputConfig.Effort = effortLevel(req.Effort)
	params.ServiceTier = sdk.MessageNewParamsServiceTier(p.options.ServiceTier)
	system := req.System
	if d.nativeSchema(req) {
		// As raw JSON, because a map would reorder the properties that the model fills in turn.
		format := `{"type":"json_schema","schema":` + string(req.Schema) + `}`
		params.OutputConfig.Format = param.Override[sdk.JSONOutputFormatParam](json.RawMessage(format))
	} else {
		system = adapt.SystemWithSchema(req)
	}
	if strings.TrimSpace(system) != "" {
		// The tools and the system text are the same for each item of a run.
		params.System = []sdk.TextBlockParam{{Text: system, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Parameters),
		}})
	}
	params.Messages = messages(req, d)
	return params
}

// effortLevel gives the lowest level for those below it. The newer models can't be told not to think.
func effortLevel(effort string) sdk.OutputConfigEffort {
	if effort == "none" || effort == "minimal" {
		return sdk.OutputConfigEffortLow
	}
	return sdk.OutputConfigEffort(effort)
}

// messages groups the entries into turns that alternate.
func messages(req pal.Request, d dialect) (list []sdk.MessageParam) {
	var turn []block
	entries, shared := adapt.SharedFirst(req.Context)
	for i, entry := range entries {
		turn = append(turn, blocks(entry, d)...)
		if i+1 == shared && len(turn) > 0 {
			markForCache(turn[len(turn)-1])
		}
		last := i+1 == len(entries)
		fromModel := entry.Role == pal.Assistant
		if !last && fromModel == (entries[i+1].Role == pal.Assistant) {
			continue
		}
		if len(turn) == 0 { // the API rejects an empty turn
			turn = []block{sdk.NewTextBlock("(empty)")}
		}
		if last && adapt.GoesOn(req) {
			markForCache(turn[len(turn)-1])
		}
		if fromModel {
			list = append(list, sdk.NewAssistantMessage(turn...))
		} else {
			list = append(list, sdk.NewUserMessage(turn...))
		}
		turn = nil
	}
	return list
}

func markForCache(b block) {
	switch {
	case b.OfText != nil:
		b.OfText.CacheControl = sdk.NewCacheControlEphemeralParam()
	case b.OfToolResult != nil:
		b.OfToolResult.CacheControl = sdk.NewCacheControlEphemeralParam()
	}
}

func blocks(entry pal.Entry, d dialect) (list []block) {
	text := entry.Text()
	blank := strings.TrimSpace(text) == "" // the API rejects such a text block
	if entry.Role == pal.ToolResult {
		if blank {
			text = "(empty)"
		}
		return []block{sdk.NewToolResultBlock(entry.ToolCallID, text, entry.IsError)}
	}
	if len(entry.ToolCalls) > 0 && !d.noThoughts && !d.staleThoughts {
		if whole := restore(entry.ToolCalls); whole != nil {
			return whole
		}
	}
	if entry.Attachment != nil {
		list = append(list, attachmentBlock(entry.Attachment))
	}
	if !blank {
		list = append(list, sdk.NewTextBlock(text))
	}
	for _, call := range entry.ToolCalls {
		list = append(list, sdk.NewToolUseBlock(call.ID, call.Arguments, call.Name))
	}
	return list
}

func attachmentBlock(a *pal.Attachment) block {
	if adapt.IsImage(a) {
		return sdk.NewImageBlockBase64(a.MediaType, adapt.Base64(a))
	}
	return sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: adapt.Base64(a)})
}
