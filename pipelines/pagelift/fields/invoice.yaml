# The built-in fields file for invoices, credit notes and receipts. Copy it to make your own.
# Each inner list is a group of equally good labels, and the groups are in order of preference.
# Languages: English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Czech, the Nordic ones,
# Russian, Chinese and Japanese.
fields:
  number:
    # A code with a digit, which is no date and no amount. It may have a prefix or a second part after a space.
    pattern: '(?!\d\d?([./-])\d\d?\1(?:\d\d|\d{4})\b(?![/-])|\d{4}-\d\d-\d\d\b(?![/-])|[\d,.]+[.,]\d\d\b(?![./-])|\d\d?\.? [^\W\d])(?:(?!NO |NR )[A-Z]{1,4} )?(?=[A-Za-z_./-]*\d)(?>[A-Za-z\d](?:[A-Za-z\d_./-]*[A-Za-z\d])?(?: ?[/-] ?\d+(?![\d./-]))*(?: \d{3,4}(?![\w:./-]))*)(?! \d{5}| ?%)'
    labels:
      - [Invoice number, Invoice no, Invoice nr, Invoice num, 'Invoice #', Invoice ID, Inv no, 'Inv #', Inv number,
         Tax invoice no, Tax invoice number, 'Tax invoice #', Credit note no, Credit note number, 'Credit note #',
         Rechnungsnummer, Rechnungsnr, Rechnung Nr, Rechnung Nummer, Re-Nr, Rg-Nr, Rech-Nr, Gutschriftsnummer, Gutschrift Nr,
         Numéro de facture, Numéro de la facture, Numéro facture, N° de facture, N° facture, No de facture, No facture,
         Facture n°, Facture no, Facture numéro, Avoir n°, Réf facture,
         Número de factura, Número factura, Nº de factura, Nº factura, N° de factura, N° factura, Núm factura, Factura nº,
         Factura n°, Factura núm, Factura número, Numero fattura, Numero della fattura, Fattura n, Fattura nr, Fattura numero,
         N fattura, Nr fattura, Número da fatura, Fatura nº, Fatura n, Nº da fatura, Factuurnummer, Factuurnr, Factuur no,
         Numer faktury, Nr faktury, Faktura nr, Faktura VAT nr, Fakturanr, Číslo faktury, Faktura č, Daňový doklad č, Fakturanummer, Faktura no, Faktura číslo,
         Számlaszám, Számla sorszáma, Factura nr, Fatura no, Αριθμός τιμολογίου, Nota fiscal nº, Honorarnote Nr,
         Laskun numero, Laskunumero, Laskun nro, Счёт №, Счёт на оплату №, Счёт-фактура №,
         发票号码, 发票号, 发票编号, 發票號碼, 請求書番号, 請求番号, 請求書No, 請求No]
      - [Invoice, Tax invoice, Credit note, Invoice reference, Invoice ref, Rechnung, Gutschrift, Facture, Avoir, Factura, Fattura,
         Fatura, Factuur, Faktura, Faktura VAT, Lasku, '*rechnung* Nr', '*gutschrift* Nr', '*invoice no', '*invoice number',
         Belegnummer, Beleg-Nr]
      - [Bill no, Bill number, 'Bill #', Receipt no, Receipt number, 'Receipt #', Rcpt no, 'Rcpt #', Document no, Document number,
         'Document #', Doc no, 'Doc #', Statement no, Statement number, Dokumentnummer, Quittung Nr, Bon-Nr, Numero documento,
         N documento, Número de documento, 单据编号, 账单编号, 領収書番号, 伝票番号]
      - [Receipt, Folio, Serie y folio, Folio no, Folio number]
      - [Number, Nummer, Numéro, Número, Numer, 单号, 编号, 編號]
    unlabelled:
      - '(?i)^(?:no|nr|n°|№|#)\.? ?:? ?(?P<value>(?=\S*\d)[A-Z\d][A-Z\d/-]{2,})$'
      - '(?<![\w/-])(?:INV|FAC?)[/-]?\d{3}[A-Z\d/-]*(?!\w)'
    except: [original, previous, your, customer, supplier, order, Ursprung*, Bestellung, zur]

  date:
    type: date
    labels:
      - [Invoice date, Date of invoice, Inv date, Tax invoice date, Issue date, Date of issue, Date issued, Issued, Issued on,
         Invoiced on, Invoice date/Delivery date, Rechnungsdatum/Lieferdatum, Rechnungsdatum/Leistungsdatum, Date de la facture/Date de la livraison,
         Credit note date, Credit date, 'Invoice * dated', 'Invoice * of',
         Rechnungsdatum, Re-Datum, Rg-Datum, Ausstellungsdatum, Gutschriftsdatum, Belegdatum, '*rechnung* Nr * vom',
         '*gutschrift* Nr * vom', Date de facture, Date de la facture, Date facture, Date de facturation, Date facturation, Date d'émission,
         Émise le, 'Facture * du', Fecha de factura, Fecha de la factura, Fecha factura, Fecha de emisión, Fecha emisión,
         Fecha de expedición, Fecha y hora de emisión, Data fattura, Data della fattura, Data di emissione, Data emissione, Data documento, 'Fattura * del',
         Data da fatura, Data de emissão, Factuurdatum, Data wystawienia, Data faktury, 'Faktura * z dnia', Datum vystavení,
         Fakturadatum, Fakturadato, Laskun päivä, Laskun päivämäärä, Laskun pvm, 'Счёт * от',
         开票日期, 发票日期, 開票日期, 發票日期, 請求日, 請求年月日, 請求書発行日, 発行日, 発行年月日]
      - [Bill date, Billing date, Receipt date, Document date, Doc date, Statement date, Tax point, Tax date, 'Rechnung * vom', 账单日期]
      - [Date, Dated, Date/time, Date and time, Datum, Fecha, Data, Dato, Päivämäärä, Päiväys, Дата, 日期, 日付]
    unlabelled: '.+'
    except: [due, order, delivery, delivered, ship, shipped, period, from, to, until, till, by, before, expires, expiry, valid, since,
             printed, paid, payment, check, arrival, departure, version, bis, vom, '*liefer*', '*leistung*', '*bestell*',
             '*fällig*', '*auftrag*', '*zeitraum', gemäß, livraison, commande, échéance, entrega, pedido, consegna, ordine, 期限, 納品]

  due_date:
    type: date
    labels:
      - [Due date, Date due, Payment due, Payment due date, Payment due by, Payment due on, Due by, Due on, Pay by, Please pay by, Please pay before,
         Payable by, Fälligkeitsdatum, Fälligkeit, Fälligkeitstag, Fällig am, Fällig bis, Zahlbar bis, Zahlbar bis zum, Zahlungsziel,
         Zahlungstermin, Date d'échéance, Date échéance, Échéance, Date limite de paiement, Date limite de paiement le,
         Date limite de règlement, À payer avant le,
         À régler avant le, Fecha de vencimiento, Fecha vencimiento, Vencimiento, Data di scadenza, Data scadenza, Scadenza, Scadenze,
         Data de vencimento, Vencimento, Vervaldatum, Vervaldag, Uiterste betaaldatum, Te betalen voor, Termin płatności, Datum splatnosti,
         Förfallodatum, Förfallodag, Forfaldsdato, Forfallsdato, Eräpäivä, Срок оплаты, Оплатить до,
         到期日, 付款期限, 付款截止日期, 支払期限, お支払期限, お支払い期限, 支払期日, お支払期日, 振込期限, お振込期限, 入金期日]
      - [Due, 'Zahlbar * bis', 'Zahlbar * bis zum', 'Bitte * bis zum', 'Zahlbar * netto bis', '*due by', '*due on', '* à payer le',
         '* à payer avant le']
    except: [Skonto, discount]

  seller:
    # One line, with no label or code in it.
    pattern: '\S{2,30}?(?:有限公司|有限责任公司)|(?!GLN )[^\W\d][^:\d,•|]*[^\s:\d,•|](?=$| ?[,•|])'
    labels:
      - [Seller, Seller name, Sold by, Supplier, Supplier name, Vendor, Vendor name, Issued by, Bill from, Billed from, Invoice from,
         Verkäufer, Verkauft von, Rechnungssteller, Rechnungsersteller, Lieferant, Vendeur, Fournisseur, Émetteur, Proveedor, Emisor, Fornitore,
         Cedente/prestatore, Fornecedor, Emitente, Leverancier, Verkoper, Sprzedawca, Dodavatel, Säljare, Myyjä, Поставщик, Продавец,
         销售方名称, 销售方信息, 销售方, 销方名称, 賣方, 請求元, 発行元, 発行者]
      - [From, Remit to, Pay to, Payable to, Make checks payable to, Make all checks payable to, Send payment to, Remit address]
    # Otherwise a company's name: in a sender's line above the address, a Japanese one with no honorific, or in the letterhead.
    unlabelled:
      - '^[^\W\d][^:•●·|,]{1,50} (?:GmbH|AG|KG|UG|eG|Ltd|B\.?V|SARL|SAS|S\.[AL])\.?(?= ?[•●·|,–-] .*\d{4})'
      - '^[^\s:]{2,20}(?:株式|有限|合同)会社$|^(?:株式|有限|合同)会社 ?\S{2,20}(?<![様中])$'
    letterhead:
      - '(?i)^(?!.*bank|.*(?-i:(?: [a-z]+){3} (?!\d)))(?:[^\W\d][^:•·|\d]{1,50}?,? (?:GmbH(?: & Co\.? KG)?|AG|KG|e\.K|eG|Ltd|Limited|LLC|LLP|Inc|plc|Corp|Corporation|B\.?V|N\.?V|SARL|SAS|S\.A(?:\. de C\.V)?|S\.L|S\.?r\.?l|S\.?p\.?A|Lda|Ltda|Oy|OÜ|AB|A/S|ApS|s\.r\.o|sp\. z o\.o|Bhd)\.?(?=$| ?[(,•·|]| [–-] | au capital)|[^\s:]{2,20}有限公司$)'
    except: [to, customer, client, buyer, attn, Käufer*, Kunde, '*empfänger', '*anschrift', '*adresse', an, cliente, destinataire,
             à, klant, aan, nabywca, odběratel, 购买方, 請求先, Mr, Mrs, Ms, Herr, Herrn, Frau, Spett.le, Exmo]

  currency:
    pattern: '(?:[A-Z]{3}|[€$£¥]|Euro|人民币|美元|日元)(?!\w)'
    labels:
      - [Currency, Invoice currency, Amounts in, All amounts in, Währung, Rechnungswährung, Beträge in, Alle Beträge in, Devise,
         Monnaie, Moneda, Divisa, Valuta, Moeda, Waluta, Měna, Valuutta, Валюта, 币种, 货币, 幣別, 通貨]
    unlabelled:
      - '(?<![A-Za-z])(?:EUR|USD|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|MYR|SGD|HKD|MXN|BRL|ZAR|AED|RUB)(?![A-Za-z])'
      - '(?<=\d)円|人民币'
      - '(?:\b[A-Z]{1,2})?\$(?= ?\d)|[€£¥₹₩₽₪₺]|(?<=\d)元|(?<=\d )(?:zł|Kč|kr|Ft|Euro)\b|\b(?:RM|Rs)(?=\.? ?\d|\))'
    # $, ¥ and kr are the signs of several currencies, so they stay as they are printed.
    aliases: {€: EUR, Euro: EUR, £: GBP, ₹: INR, ₩: KRW, ₽: RUB, ₪: ILS, ₺: TRY, 円: JPY, RMB: CNY, zł: PLN, Kč: CZK, Ft: HUF, RM: MYR,
              US$: USD, R$: BRL, 人民币: CNY, 美元: USD, 日元: JPY}

  tax:
    type: money
    labels: &taxes
      - [Total tax, Tax total, Total taxes, Total tax amount, Total VAT, VAT total, Total GST, GST total, Steuerbetrag, Summe MwSt,
         Summe USt, Summe Umsatzsteuer, MwSt gesamt, Total TVA, Total IVA, Totale IVA, Totale imposta, Totaal btw, Arvonlisävero yhteensä,
         ALV yhteensä, Moms totalt, Moms i alt, 合计税额, 税额合计, 消費税合計]
      - [Tax, Taxes, Tax amount, Sales tax, VAT, VAT amount, VAT at, GST, GST amount, GST amt, GST payable, GST included, HST, IGST,
         MwSt, USt, Mehrwertsteuer, Umsatzsteuer, MwSt-Betrag, USt-Betrag, zzgl MwSt, zzgl USt, zzgl Umsatzsteuer,
         zzgl Mehrwertsteuer, enthaltene MwSt, davon MwSt, TVA, Montant TVA, Montant de la TVA, Dont TVA, IVA, Cuota IVA, Cuota,
         Importe IVA, Impuestos, Imposta, Btw, Btw-bedrag, Btw over, Kwota VAT, Wartość VAT, DPH, Moms, Mva, ALV, НДС, В том числе НДС,
         '* tax', Estimated tax to be collected, '*steuer', 税额, 稅額, 增值税, 營業稅, 消費税, 消費税額, 消費税等, 内消費税]
    except: ['excl*', ex, 'incl*', inc, inkl, exkl, with, without, before, after, pre, total, subtotal, amount, price, withholding,
             net, netto, ohne, mit, vor, base, ID, 'no']

  total:
    type: money
    labels:
      - [Rounded total, Total rounded, Total after rounding, 'Total after adj*', Final total]
      - [Grand total, Invoice total, Final amount, Credit total, Credit note total, Total invoice, Total invoice amount, Total invoice value, Total for this invoice,
         Total after tax, Total with tax, Total with VAT, Total inc VAT, Total inc GST, 'Total*incl*', 'Amount incl*', 'Invoice amount incl*',
         Bruttosumme, Bruttobetrag, Endbetrag, Endsumme, Rechnungsendbetrag, Rechnungstotal, '*summe brutto', '*betrag brutto', Gesamt brutto,
         '*summe inkl*', '*betrag inkl*', 'Gesamt inkl*', 'Total inkl*', Total TTC, Montant TTC, Montant total TTC, Total TVAC,
         Total général, Total factura, Total con IVA, Total IVA incluido, Totale fattura, Totale documento, Totale IVA inclusa,
         Total com IVA, Total da fatura, Total do documento, 'Totaal * incl*', Factuurtotaal, Lasku yhteensä, Laskun summa, Loppusumma, Razem brutto, Celkem s DPH,
         'Totalt inkl*', 'I alt inkl*', Всего с НДС, Итого с НДС, 价税合计, 小写, 價稅合計, 含税总额, 税込合計, 合計税込, 税込金額, 合計金額税込]
      - [Total, Total amount, Total amt, Invoice amount, Total price, Total charges, Order total, Bill total, Gross total,
         Rechnungsbetrag, Rechnungssumme, Gesamtbetrag, Gesamtsumme, Gesamtpreis, Gesamt, Gutschriftsbetrag, Brutto, Montant total,
         Importe total, Totale, Importo totale, Valor total, Totaal, Totaalbedrag, Factuurbedrag, Totalt, Totalbelopp, I alt,
         Yhteensä, Celkem, Итого, Всего, 总计, 總計, 总金额, 總金額, 合计金额, 合計金額, ご請求金額, 御請求金額, 請求金額, ご請求額, 御請求額, 請求額,
         今回請求額, 今回ご請求額, 今回御請求額]
      - [Total due, Total now due, Total amount due, Total payable, Total amount payable, Total amt payable, Total to pay, Amount due,
         Amount payable, Amount to pay, To pay, To be paid, Net amount due, Balance due, Please pay, Zahlbetrag, Zu zahlen, Zu bezahlen, Zu zahlender Betrag,
         Fälliger Betrag, Net à payer, Total à payer, Montant à payer, Montant dû, Somme à payer, Total a pagar, Importe a pagar,
         Totale da pagare, Netto a pagare, Te betalen, Totaal te betalen, Te voldoen, Totaal te voldoen, Do zapłaty, Razem do zapłaty, Celkem k úhradě, K úhradě,
         Att betala, Summa att betala, At betale, Å betale, Maksettava, Maksettava yhteensä, Всего к оплате, Итого к оплате, К оплате,
         应付金额, 應付金額, お支払金額]
      - [Net total, Nett total, Amount paid, Summe, Razem, Summa, 合计, 合計, 'Total *']
      - [Due, Amount, Betrag, Montant, Importe, Importo, Bedrag, 金额, 金額]
    except: [qty, quantity, item*, pcs, units, hours, weight, points, spots, pages, 'excl*', ex, exkl, before, after, without, net, netto, ohne,
             HT, hors, sin, senza, includes, included, 'disc*', 'saving*', paid, 'payment*', 'tender*', cash, change, due, 税抜, 不含税]
    # A total that adds up to another one with these is only a subtotal.
    plus:
      - *taxes
      - &charges [Shipping, Shipping and handling, Shipping & handling, Delivery, Freight, Postage, Carriage, Service charge, CGST, SGST, PST, QST,
         Versand, Versandkosten, Fracht, Porto, Frais de port, Livraison, Envío, Spedizione, Verzendkosten, 运费, 送料]
      - &rounding ['Rounding*', 'Round adj*', Round off, Rundung, Arrondi, Redondeo, Arrotondamento, Afronding, Öresavrundning]
    minus:
      - &discounts [Discount, Disc, Rabatt, Nachlass, Remise, Descuento, Sconto, Desconto, Korting, Rabat, Sleva, Скидка, 折扣, 値引, 値引き]
      - *rounding

items:
  description:
    labels:
      - [Description, Item description, Product description, Desc, Particulars, Details, Title, Beschreibung, Bezeichnung,
         Artikelbeschreibung, Artikelbezeichnung, Désignation, Libellé, Descripción, Concepto, Descrizione, Descrição, Omschrijving,
         Beschrijving, Nimike, Nazwa, Opis, Popis, Označení dodávky, Beskrivning, Benämning, Beskrivelse, Kuvaus, Наименование,
         项目名称, 货物或应税劳务、服务名称, 商品名称, 品名, 品目, 摘要, 内容]
      - [Item, Items, Product, Service, Services, Activity, Name, Text, Artikel, Leistung, Produkt, Article, Produit, Produits, Prestation,
         Artículo, Producto, Articolo, Prodotto, Produto, Tuote, Товары, 名称, 项目, 項目, 商品名]
    except: ['no', code, number, ID]
  quantity:
    type: number
    labels:
      - [Quantity, Qty, Uds, Menge, Anzahl, Anz, Quantité, Qté, Cantidad, Cant, Quantità, Qtà, Quantidade, Qtd, Aantal, Ilość, Množství,
         Antal, Lev ant, Antall, Määrä, Количество, Кол-во, 数量, 數量]
      - [Hours, Hrs, Units, Stunden, Stück, Unidades]
  unit_price:
    type: money
    labels:
      - [Unit price, Unit cost, Price per unit, Price each, U/price, S/price, U/P, Einzelpreis, Einzel, E-Preis, EP, Stückpreis, Nettopreis, Preis/Einheit,
         Prix unitaire, PU, PU HT, Precio unitario, Prezzo unitario, Preço unitário, Prijs per stuk, Stukprijs, Cena jednostkowa,
         Cena netto, J.cena, Pr unitário, À-pris, Enhetspris, Enhedspris, A-hinta, Eenheidsprijs, Valor unitario, 单价, 單價, 単価]
      - [Price, Rate, Preis, Prix, Precio, Prezzo, Preço, Prijs, Cena, Pris, Hinta, Цена]
    except: [total, Tax rate, VAT rate, GST rate, Gesamt]
  amount:
    type: money
    labels:
      - [Line total, Net amount, Nettobetrag, Nettowert, Positionsbetrag, Zeilenbetrag, Gesamtpreis, G-Preis, GP, Total HT, Montant HT, Wartość netto]
      - [Amount, Amt, Sum, Total, Total price, Extended price, Ext price, Betrag, Gesamt, Gesamtbetrag, Summe, Entgelt, Montant, Prix total,
         Importe, Importo, Totale, Valor, Bedrag, Totaal, Wartość, Celkem, Belopp, Summa, Beløb, Beløp, Yhteensä, Сумма, 金额, 金額]
      - [Subtotal, Zwischensumme, Sous-total, Subtotale, Subtotaal, Net, Netto, Cost, Charges, Value, Wert]
      - [Price, Preis, Prix, Precio, Prezzo, Preço, Prijs, Pris]
    except: [Tax amount, VAT amount, GST amount, Amount of *, Total tax, Total VAT, Total GST, MwSt-Betrag, USt-Betrag, Betrag MwSt,
             Montant TVA, Total TVA, Importe IVA, Importo IVA, Valor IVA, Btw-bedrag, Wartość VAT, discount]

not_items:
  - [Net, '*carried forward', '*brought forward', Paid, Amount paid, 'Payment received*', Cash, Change, Übertrag, 'Steuerbasis*', Report,
     À reporter, Suma y sigue, W tym, CGST, SGST]
  - [Subtotal, Net amount, Net total, Untaxed amount, Zwischensumme, Netto, Nettobetrag, Nettosumme, Summe netto, Warenwert, Sous-total,
     Total HT, Base imponible, Imponibile, Subtotale, Subtotaal, Exclusief btw, Delsumma, 小计, 小計]
  # A part of the price above.
  - ['Incl *', 'Including *', 'Of which *', 'Inkl *', 'Davon *', 'Dont *', 'Waarvan *', 'Di cui *']
  - *rounding
